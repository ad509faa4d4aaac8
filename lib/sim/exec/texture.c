/* Texels are read and written like any other global memory, so the same checks apply to them. */
#include "sim/exec/texture.h"

#include "sim/exec/access.h"
#include "sim/exec/undefined.h"

#include <string.h>

static void report_handle(Warp *warp, const Op *op, uint32_t lane, const Object *object)
{
    Finding *finding;

    if (object && object->base.freed) {
        finding = finding_new(FINDING_USE_AFTER_FREE, op->site->line,
                              "Destroy it only after the last kernel that uses it.",
                              "uses a texture or surface object that has been destroyed");
        finding->other = object->base.freed_at;
        finding->note = g_strdup("it was destroyed here");
    } else {
        finding = finding_new(FINDING_INVALID_POINTER, op->site->line,
                              "Pass the handle from cudaCreateTextureObject or "
                              "cudaCreateSurfaceObject, and check that the call succeeded.",
                              "uses a handle that is no texture or surface object");
    }
    warp_report(warp, 1U << lane, finding);
    warp_halt(warp, SIM_ILLEGAL_ADDRESS);
}

/* A GPU takes the handle for a descriptor of its own, and trusts the instruction's geometry. */
static void check_use(Warp *warp, const Op *op, uint32_t lane, const Object *object,
                      const Texture *texture)
{
    const TextureUse *use = op->data;
    uint32_t gpu = warp->worker->launch->gpu;
    if (object->base.gpu != gpu)
        warp_report(warp, 1U << lane,
                    finding_new(FINDING_INVALID_POINTER, op->site->line,
                                "Create an object for each device, while that device is current.",
                                "uses a texture or surface object of device %u on device %u",
                                object->base.gpu, gpu));
    else if (use->is_cube && !texture->is_cube)
        warp_report(warp, 1U << lane,
                    finding_new(FINDING_API_MISUSE, op->site->line,
                                "Give cudaMalloc3DArray a depth of 6 and cudaArrayCubemap.",
                                "looks up a direction in a texture that is no cubemap"));
}

/* Takes from the remaining lanes those that use one object. None if there is no more to do. */
static LaneMask next_object(Warp *warp, const Op *op, LaneMask *remaining, Texture *texture)
{
    if (!*remaining || warp->worker->ended)
        return 0;
    uint64_t handle = operand_get(warp, op, op->destinations, first_lane(*remaining));
    const Object *object = memory_object_near(&warp->worker->sim->memory, handle);
    bool exists = object && !object->base.freed && object->base.address == handle &&
                  object->base.size == sizeof *texture;
    if (exists)
        memcpy(texture, object->base.bytes, sizeof *texture);
    if (!exists || !sampler_is_valid(texture)) {
        report_handle(warp, op, first_lane(*remaining), object);
        return 0;
    }
    check_use(warp, op, first_lane(*remaining), object, texture);

    const uint64_t *handles = lanes64(&warp->lanes, op->operands.at[op->destinations]);
    uint64_t differences = 0;
    FOR_LANES (lane)
        differences |= handles[lane] ^ handle;
    LaneMask lanes = *remaining;
    FOR_LANES_IN (lane, differences ? *remaining : 0)
        lanes &= ~((LaneMask)(handles[lane] != handle) << lane);
    *remaining &= ~lanes;
    return lanes;
}

#define FOR_OBJECTS(users, texture)                      \
    for (LaneMask remaining = warp->lanes.active, users; \
         (users = next_object(warp, op, &remaining, texture));)

/* Each lane's bits. Levels and gradients count as further axes. */
static const uint32_t *coordinate(Warp *warp, const Op *op, uint32_t axis)
{
    const TextureUse *use = op->data;
    return lanes32(&warp->lanes, op->operands.at[op->destinations + 1U + use->is_layered + axis]);
}

/* NULL unless it is layered. */
static const uint32_t *layers_of(Warp *warp, const Op *op)
{
    const TextureUse *use = op->data;
    return use->is_layered ? lanes32(&warp->lanes, op->operands.at[op->destinations + 1]) : NULL;
}

ALWAYS_INLINE uint32_t texel_bytes(const Texture *texture)
{
    return texture->channels * texture->channel_bytes;
}

/* x counts bytes. */
ALWAYS_INLINE uint64_t byte_address(const Texture *texture, uint32_t level, uint64_t x, uint32_t y,
                                    uint32_t z)
{
    uint64_t pitch =
        level ? (uint64_t)texture_size(texture, level, 0) * texel_bytes(texture) : texture->pitch;
    return texture->addresses[level] + ((uint64_t)z * texture_size(texture, level, 1) + y) * pitch +
           x;
}

ALWAYS_INLINE LaneMask locate(const Texture *restrict texture, const Tap *tap, bool has_levels,
                              uint64_t *restrict addresses)
{
    LaneMask inside = 0;
    FOR_LANES (lane) {
        uint32_t level = has_levels ? tap->level[lane] : 0;
        uint32_t x = (uint32_t)tap->at[0][lane], y = (uint32_t)tap->at[1][lane],
                 z = (uint32_t)tap->at[2][lane];
        LaneMask fits = x < texture_size(texture, level, 0);
        fits &= y < texture_size(texture, level, 1);
        fits &= z < texture_size(texture, level, 2);
        inside |= fits << lane;
        addresses[lane] = byte_address(texture, level, (uint64_t)x * texel_bytes(texture), y, z);
    }
    return inside;
}

static void read_coordinates(Warp *warp, const Op *op, uint32_t first, Coordinates *values)
{
    static const uint32_t zeros[LANES];
    const TextureUse *use = op->data;
    for (uint32_t axis = 0; axis < TEXTURE_AXES; axis++)
        memcpy(values->along[axis], axis < use->axes ? coordinate(warp, op, first + axis) : zeros,
               sizeof zeros);
}

/* One warp's samples, as their texels arrive. */
typedef struct {
    Tap taps[SAMPLER_MAX_TAPS];
    Texels values[TEXTURE_CHANNELS][SAMPLER_MAX_TAPS];
    Origin origins[TEXTURE_CHANNELS][LANES]; /* of each result */
    LaneMask undefined;                      /* the lanes that may have any */
    uint32_t count;                          /* of taps */
    Sampler sampler;
    Texture texture;
} Samples;

static uint32_t find_taps(Warp *warp, const Op *op, Samples *samples)
{
    const TextureUse *use = op->data;
    const Texture *texture = &samples->texture;
    Tap *taps = samples->taps;
    Lookup lookup;

    lookup.axes = use->axes;
    lookup.is_cube = use->is_cube;
    lookup.detail = use->detail;
    lookup.layers = layers_of(warp, op);
    read_coordinates(warp, op, 0, &lookup.coordinates);
    if (use->detail == DETAIL_LEVEL)
        lookup.levels = (const float *)coordinate(warp, op, use->axes);
    for (uint32_t i = 0; use->detail == DETAIL_GRADIENTS && i < 2; i++)
        read_coordinates(warp, op, (i + 1) * use->axes, &lookup.gradients[i]);
    if (!use->gathers && !use->has_integer_coordinates)
        return mipmap_taps(&samples->sampler, texture, &lookup, taps);

    tap_reset(taps);
    if (!use->gathers)
        memcpy(taps->at, &lookup.coordinates, sizeof taps->at);
    FOR_LANES_IN (lane, lookup.layers ? ALL_LANES : 0)
        taps->at[2][lane] = (int32_t)MIN(lookup.layers[lane], texture->size[2] - 1);
    return use->gathers ? samples->sampler.gather_taps(texture, &lookup.coordinates, taps) : 1;
}

static void note_undefined(const TextureUse *use, const Payload *payload, uint32_t index,
                           Samples *samples)
{
    uint32_t bytes = samples->texture.channel_bytes;
    samples->undefined |= payload->undefined;
    FOR_LANES_IN (lane, payload->undefined) {
        for (uint32_t channel = 0; channel < samples->texture.channels; channel++) {
            Taint taint;
            payload_get(payload, lane, channel * bytes, bytes, &taint);
            if (taint.bits && (!use->gathers || channel == use->channel))
                samples->origins[use->gathers ? index : channel][lane] = taint.origin;
        }
    }
}

VECTORISED(load_tap, (Warp * warp, const Op *op, LaneMask lanes, uint32_t index, Samples *samples),
           (warp, op, lanes, index, samples))
{
    const TextureUse *use = op->data;
    const Texture *texture = &samples->texture;
    const Tap *tap = &samples->taps[index];
    uint64_t addresses[LANES];
    LaneMask weighty = 0;
    Payload payload;

    FOR_LANES (lane)
        weighty |= (LaneMask)(tap->weight[lane] > 0) << lane;
    LaneMask inside = texture->level_count > 1 ? locate(texture, tap, true, addresses)
                                               : locate(texture, tap, false, addresses);
    payload.size = texel_bytes(texture);
    access_load(warp, op, PTX_GLOBAL, addresses, lanes & weighty & inside, &payload);
    for (uint32_t channel = 0; channel < texture->channels; channel++)
        samples->sampler.decode(texture, channel, payload.bytes,
                                use->has_integer_coordinates ? 0 : lanes & ~inside,
                                &samples->values[channel][index]);
    if (payload.undefined)
        note_undefined(use, &payload, index, samples);
}

VECTORISED(set_result, (Warp * warp, const Op *op, LaneMask lanes, uint32_t i, Samples *samples),
           (warp, op, lanes, i, samples))
{
    const TextureUse *use = op->data;
    const Texture *texture = &samples->texture;
    uint32_t channel = use->gathers ? use->channel : i;
    const Texels *values = samples->values[channel];
    uint32_t *reg = lanes32(&warp->lanes, op->operands.at[i]);
    _Alignas(64) uint32_t results[LANES];

    if (channel >= texture->channels)
        FOR_LANES (lane)
            results[lane] = 0;
    else if (use->gathers)
        samples->sampler.gathered_results(texture, &values[i], results);
    else
        samples->sampler.results(texture, samples->taps, values, samples->count, results);
    FOR_LANES (lane)
        reg[lane] = lanes >> lane & 1 ? results[lane] : reg[lane];
    Origin computed = samples->count > 1 && !use->gathers ? ORIGIN_COMPUTED : 0;
    FOR_LANES_IN (lane, lanes & samples->undefined)
        if (samples->origins[i][lane])
            taint_set(warp, op->operands.at[i], lane,
                      (Taint){UINT32_MAX, samples->origins[i][lane] | computed});
}

void run_texture(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const TextureUse *use = op->data;
    VectorLevel level = warp->worker->sim->level;
    Samples samples;

    memset(samples.origins, 0, sizeof samples.origins);
    samples.undefined = 0;
    samples.sampler = sampler_for(level);
    FOR_OBJECTS (users, &samples.texture) {
        if (samples.texture.is_anisotropic && use->detail == DETAIL_GRADIENTS) {
            warp_unsupported(warp, op, "anisotropic filtering");
            break;
        }
        samples.count = find_taps(warp, op, &samples);
        for (uint32_t i = 0; i < samples.count; i++)
            load_tap[level](warp, op, users, i, &samples);
        for (uint32_t i = 0; i < TEXTURE_CHANNELS; i++)
            set_result[level](warp, op, users, i, &samples);
    }
    access_finish_load(warp, op);
}

void run_texture_query(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const TextureUse *use = op->data;
    Texture texture;

    FOR_OBJECTS (users, &texture)
        FOR_LANES_IN (lane, users)
            operand_set(warp, op, 0, lane, texture.size[use->channel]);
}

/* A surface's x counts bytes. False if the place is outside it and is not clamped. */
static bool surface_address(Warp *warp, const Op *op, const Texture *surface, uint32_t lane,
                            uint32_t size, uint64_t *address)
{
    const TextureUse *use = op->data;
    int64_t at[TEXTURE_AXES] = {0, 0, use->is_layered ? layers_of(warp, op)[lane] : 0};
    const int64_t last[] = {(int64_t)surface->size[0] * texel_bytes(surface) - size,
                            surface->size[1] - 1, surface->size[2] - 1};
    bool inside = true;

    for (uint32_t axis = 0; axis < TEXTURE_AXES; axis++) {
        int64_t asked = axis < use->axes ? (int32_t)coordinate(warp, op, axis)[lane] : at[axis];
        at[axis] = CLAMP(asked, 0, last[axis]);
        inside &= at[axis] == asked;
    }
    *address = byte_address(surface, 0, (uint64_t)at[0], (uint32_t)at[1], (uint32_t)at[2]);
    if (!inside && use->traps && !warp->worker->ended) {
        warp_report(warp, 1U << lane,
                    finding_new(FINDING_OUT_OF_BOUNDS, op->site->line,
                                "Guard the access. x counts bytes, not elements.",
                                "reaches outside a surface of %u x %u x %u elements",
                                surface->size[0], surface->size[1], surface->size[2]));
        warp_halt(warp, SIM_ILLEGAL_ADDRESS);
    }
    return inside || use->clamps;
}

/* The lanes that have an address. */
static LaneMask surface_addresses(Warp *warp, const Op *op, uint32_t size, uint64_t *addresses)
{
    LaneMask placed = 0;
    Texture surface;

    FOR_OBJECTS (users, &surface)
        FOR_LANES_IN (lane, users)
            placed |= (LaneMask)surface_address(warp, op, &surface, lane, size, &addresses[lane])
                      << lane;
    return placed;
}

void run_surface_load(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint64_t addresses[LANES] = {0};
    Payload payload;

    payload.size = (uint32_t)op->element * op->destinations;
    LaneMask placed = surface_addresses(warp, op, payload.size, addresses);
    access_load(warp, op, PTX_GLOBAL, addresses, placed, &payload);
    payload_to_results(warp, op, &payload, false);
}

void run_surface_store(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const TextureUse *use = op->data;
    uint64_t addresses[LANES] = {0};
    Payload payload;

    payload_from_sources(warp, op, 1U + use->is_layered + use->axes, &payload);
    LaneMask placed = surface_addresses(warp, op, payload.size, addresses);
    access_store(warp, op, PTX_GLOBAL, addresses, placed, &payload);
}
