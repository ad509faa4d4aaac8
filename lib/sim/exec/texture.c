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

    LaneMask lanes = 0;
    FOR_LANES_IN (lane, *remaining)
        lanes |= (LaneMask)(operand_get(warp, op, op->destinations, lane) == handle) << lane;
    *remaining &= ~lanes;
    return lanes;
}

#define FOR_OBJECTS(users, texture)                      \
    for (LaneMask remaining = warp->lanes.active, users; \
         (users = next_object(warp, op, &remaining, texture));)

static uint32_t coordinate_bits(Warp *warp, const Op *op, uint32_t axis, uint32_t lane)
{
    const TextureUse *use = op->data;
    return (uint32_t)operand_get(warp, op, op->destinations + 1U + use->is_layered + axis, lane);
}

static uint32_t layer_of(Warp *warp, const Op *op, uint32_t lane)
{
    return (uint32_t)operand_get(warp, op, op->destinations + 1U, lane);
}

static uint32_t texel_bytes(const Texture *texture)
{
    return texture->channels * texture->channel_bytes;
}

static bool is_inside(const Texture *texture, const Tap *tap)
{
    bool inside = true;
    for (uint32_t axis = 0; axis < TEXTURE_AXES; axis++)
        inside &= (uint64_t)tap->at[axis] < texture_size(texture, tap->level, axis);
    return inside;
}

static uint64_t texel_address(const Texture *texture, const Tap *tap)
{
    uint32_t level = tap->level;
    uint64_t pitch =
        level ? (uint64_t)texture_size(texture, level, 0) * texel_bytes(texture) : texture->pitch;
    uint64_t row = (uint64_t)tap->at[2] * texture_size(texture, level, 1) + (uint64_t)tap->at[1];
    return texture->addresses[level] + row * pitch + (uint64_t)tap->at[0] * texel_bytes(texture);
}

static void read_floats(Warp *warp, const Op *op, uint32_t first, uint32_t count, uint32_t lane,
                        float *values)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = coordinate_bits(warp, op, first + i, lane);
        memcpy(&values[i], &bits, sizeof bits);
    }
}

static uint32_t find_taps(Warp *warp, const Op *op, const Texture *texture, uint32_t lane,
                          Tap *taps)
{
    const TextureUse *use = op->data;
    uint32_t axes = use->axes, count = 1;
    Lookup lookup = {.axes = axes,
                     .is_layered = use->is_layered,
                     .is_cube = use->is_cube,
                     .detail = use->detail,
                     .layer = use->is_layered ? layer_of(warp, op, lane) : 0};

    read_floats(warp, op, 0, axes, lane, lookup.coordinates);
    read_floats(warp, op, axes, use->detail == DETAIL_LEVEL, lane, &lookup.level);
    for (uint32_t i = 0; use->detail == DETAIL_GRADIENTS && i < 2; i++)
        read_floats(warp, op, (i + 1) * axes, axes, lane, lookup.gradients[i]);
    if (!use->gathers && !use->has_integer_coordinates)
        return mipmap_taps(texture, &lookup, taps);

    taps[0] = (Tap){.weight = SAMPLER_ONE};
    for (uint32_t axis = 0; axis < axes; axis++)
        taps[0].at[axis] = (int32_t)coordinate_bits(warp, op, axis, lane);
    if (use->gathers)
        count = sampler_gather_taps(texture, lookup.coordinates, taps);
    for (uint32_t i = 0; use->is_layered && i < count; i++)
        taps[i].at[2] = MIN(lookup.layer, texture->size[2] - 1);
    return count;
}

/* One warp's samples, as their texels arrive. */
typedef struct {
    Tap taps[LANES][SAMPLER_MAX_TAPS];
    double values[LANES][TEXTURE_CHANNELS][SAMPLER_MAX_TAPS];
    Origin origins[LANES][TEXTURE_CHANNELS]; /* of each result */
} Samples;

static void load_tap(Warp *warp, const Op *op, const Texture *texture, LaneMask lanes,
                     uint32_t index, Samples *samples)
{
    const TextureUse *use = op->data;
    uint64_t addresses[LANES] = {0};
    LaneMask weighty = 0, inside = 0;
    Payload payload;

    FOR_LANES_IN (lane, lanes) {
        const Tap *tap = &samples->taps[lane][index];
        weighty |= (LaneMask)(tap->weight > 0) << lane;
        inside |= (LaneMask)is_inside(texture, tap) << lane;
        addresses[lane] = texel_address(texture, tap);
    }
    payload.size = texel_bytes(texture);
    access_load(warp, op, PTX_GLOBAL, addresses, weighty & inside, &payload);

    for (uint32_t channel = 0; channel < texture->channels; channel++) {
        uint32_t bytes = texture->channel_bytes;
        FOR_LANES_IN (lane, lanes) {
            Taint taint;
            uint32_t bits = (uint32_t)payload_get(&payload, lane, channel * bytes, bytes, &taint);
            samples->values[lane][channel][index] =
                inside >> lane & 1 || use->has_integer_coordinates
                    ? sampler_decode(texture, bits)
                    : sampler_border(texture, channel);
            if (taint.bits && (!use->gathers || channel == use->channel))
                samples->origins[lane][use->gathers ? index : channel] = taint.origin;
        }
    }
}

static void set_results(Warp *warp, const Op *op, const Texture *texture, uint32_t lane,
                        uint32_t count, const Samples *samples)
{
    const TextureUse *use = op->data;
    Origin computed = count > 1 && !use->gathers ? ORIGIN_COMPUTED : 0;

    for (uint32_t i = 0; i < TEXTURE_CHANNELS; i++) {
        uint32_t channel = use->gathers ? use->channel : i, result = 0;
        const double *values = samples->values[lane][channel];
        if (channel < texture->channels)
            result = use->gathers ? sampler_gathered_result(texture, values[i])
                                  : sampler_result(texture, samples->taps[lane], values, count);
        operand_set(warp, op, i, lane, result);
        if (samples->origins[lane][i])
            taint_set(warp, op->operands.at[i], lane,
                      (Taint){UINT32_MAX, samples->origins[lane][i] | computed});
    }
}

void run_texture(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Texture texture;
    Samples samples;

    memset(samples.origins, 0, sizeof samples.origins);
    FOR_OBJECTS (users, &texture) {
        const TextureUse *use = op->data;
        uint32_t count = 0;
        if (texture.is_anisotropic && use->detail == DETAIL_GRADIENTS) {
            warp_unsupported(warp, op, "anisotropic filtering");
            break;
        }
        FOR_LANES_IN (lane, users)
            count = find_taps(warp, op, &texture, lane, samples.taps[lane]);
        for (uint32_t i = 0; i < count; i++)
            load_tap(warp, op, &texture, users, i, &samples);
        FOR_LANES_IN (lane, users)
            set_results(warp, op, &texture, lane, count, &samples);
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
    int64_t at[TEXTURE_AXES] = {0, 0, use->is_layered ? layer_of(warp, op, lane) : 0};
    const int64_t last[] = {(int64_t)surface->size[0] * texel_bytes(surface) - size,
                            surface->size[1] - 1, surface->size[2] - 1};
    bool inside = true;

    for (uint32_t axis = 0; axis < TEXTURE_AXES; axis++) {
        int64_t asked =
            axis < use->axes ? (int32_t)coordinate_bits(warp, op, axis, lane) : at[axis];
        at[axis] = CLAMP(asked, 0, last[axis]);
        inside &= at[axis] == asked;
    }
    *address = texel_address(surface, &(Tap){.at = {0, at[1], at[2]}}) + (uint64_t)at[0];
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
