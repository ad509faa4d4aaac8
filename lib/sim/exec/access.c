#include "sim/exec/access.h"

#include "sim/bet/bet.h"
#include "sim/exec/cluster.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"
#include "sim/position.h"
#include "sim/rehearsal/stage.h"

#include <string.h>

/* Gives the place those of its lanes that lie, aligned, within its object. */
VECTORISED(take_lanes, (Place * place, const uint64_t *addresses, uint64_t base, uint32_t size),
           (place, addresses, base, size))
{
    uint32_t last = (uint32_t)(MIN(place->object->base.size, REACHABLE_BYTES) - size);
    uint32_t first = first_lane(place->lanes);
    uint32_t origin = (uint32_t)(addresses[first] - base) - first * size;
    LaneMask valid = 0;
    LaneMask scattered = 0;
    FOR_LANES (lane) {
        uint64_t offset = addresses[lane] - base;
        uint32_t low = (uint32_t)offset;
        uint32_t wrong = (uint32_t)(offset >> 32) | (low & (size - 1)) | (low > last);
        valid |= (LaneMask)(wrong == 0) << lane;
        scattered |= (LaneMask)(low != origin + (uint32_t)lane * size) << lane;
        place->offsets[lane] = low;
    }
    place->lanes &= valid;
    place->is_dense = !(scattered & place->lanes) && !place->lane_stride;
    place->step = place->is_dense ? size : UNEVEN;
    if (place->is_dense)
        place->offsets[0] = origin;
}

bool request_next(Warp *warp, AccessRequest *request, Place *place)
{
    uint64_t window = request->space == PTX_SHARED ? SHARED_WINDOW : 0;
    while (request->remaining && !warp->worker->ended) {
        uint32_t lane = first_lane(request->remaining);
        uint64_t address = request->addresses[lane] + window;
        uint64_t base = 0;
        if (!(place_near(warp, address, place, &base) ||
              cluster_place(warp, address, place, &base) ||
              place_in_fetched_mirror(warp, address, place, &base) ||
              (request->kind == SIM_LOAD && place_read_only(warp, address, place, &base))) ||
            !space_admits(request->space, place->object->base.space)) {
            if (!warp->worker->ended && !cluster_report_rank(warp, request->op, address, lane))
                fault_no_object(warp, request, lane);
            return false;
        }
        const SimObject *object = &place->object->base;
        uint64_t offset = address - base;
        if (object->freed || offset > object->size || request->size > object->size - offset ||
            offset % request->size || (request->kind != SIM_LOAD && object->space == PTX_CONST)) {
            fault_in_object(warp, request, lane, place->object, (int64_t)offset);
            request->remaining &= ~(1U << lane);
            continue;
        }
        if (offset >= REACHABLE_BYTES) {
            warp_unsupported(warp, request->op, "an access past the first 4 GiB of an allocation");
            return false;
        }
        place->lanes = request->remaining;
        take_lanes[warp->worker->sim->level](place, request->addresses, base - window,
                                             request->size);
        place->continues = request->started;
        request->started = true;
        request->remaining &= ~place->lanes;
        return true;
    }
    return false;
}

void access_addresses(Warp *warp, const Op *op, uint32_t operand, uint64_t addresses[LANES])
{
    const uint32_t *narrow = lanes32(&warp->lanes, op->operands.at[operand]);
    const uint64_t *wide = lanes64(&warp->lanes, op->operands.at[operand]);
    uint64_t offset = (uint64_t)op->offset;
    if (op->bits[operand] > 32) {
        FOR_LANES (lane)
            addresses[lane] = wide[lane] + offset;
    } else {
        FOR_LANES (lane)
            addresses[lane] = narrow[lane] + (uint32_t)offset;
    }
}

bool place_prepare_write(Warp *warp, const Op *op, Place *place, uint32_t size)
{
    Worker *worker = warp->worker;
    if (place->object->base.space != PTX_GLOBAL)
        return true;
    if (worker->sim->stage)
        return stage_divert_write(warp, op, place, size);
    if (!worker_may_write(worker, place->object)) {
        if (worker->bet) {
            warp_halt(warp, SIM_CANCELLED);
            return false;
        }
        place->object->writable_in = worker->launch->id;
    }
    if (worker->bet && worker_may_read(worker, place->object)) {
        const int *states = undo_open(worker->bet, place->object);
        FOR_LANES_IN (lane,
                      place->step <= CHUNK_BYTES / HALF ? half_edges(place->lanes) : place->lanes)
            undo_save(place->object, states, place->offsets[lane]);
    }
    return true;
}

/* From the first of some evenly spaced lanes to the end of the last. */
static inline size_t run_bytes(const Place *place, LaneMask lanes, uint32_t size)
{
    return place->offsets[last_lane(lanes)] - place->offsets[first_lane(lanes)] + size;
}

static inline LaneMask lanes_in_half(const Place *place, uint32_t half)
{
    return place->lanes & (LaneMask)low_bits(HALF) << half * HALF;
}

static LaneMask undefined_lanes(const Place *place, uint32_t size)
{
    const Region *region = place->region;
    if (region->defined_prefix == region->size)
        return 0;
    bool runs_are = place->step <= size;
    for (uint32_t half = 0; runs_are && half < 2; half++) {
        LaneMask lanes = lanes_in_half(place, half);
        runs_are = !lanes || region_is_defined(region, place->offsets[first_lane(lanes)],
                                               run_bytes(place, lanes, size));
    }
    if (runs_are)
        return 0;
    const uint64_t *defined = region->defined, bytes = low_bits(size);
    LaneMask undefined = 0;
    FOR_LANES_IN (lane, place->lanes) {
        size_t offset = place_offset(place, lane);
        undefined |= (LaneMask)((~defined[offset / 64] >> offset % 64 & bytes) != 0) << lane;
    }
    return undefined;
}

bool place_is_defined(const Place *place, uint32_t size)
{
    return !undefined_lanes(place, size);
}

void place_define(const Warp *warp, const Place *place, uint32_t size)
{
    Region *region = place->region;
    bool is_global = place->object->base.space == PTX_GLOBAL;
    bool concurrent = is_global && warp->worker->concurrent;
    if (region->defined_prefix == region->size)
        return;
    if (place->step == size) {
        for (uint32_t half = 0; half < 2; half++)
            define_half(region, place_half_start(place, half),
                        lanes_in_half(place, half) >> half * HALF, size, concurrent);
    } else if (!place_is_defined(place, size)) {
        FOR_LANES_IN (lane, place->lanes) {
            size_t offset = place_offset(place, lane);
            if (concurrent)
                region_define(region, offset, size, true);
            else
                region->defined[offset / 64] |= region_bits(offset, size);
        }
    }
    if (!is_global)
        region_extend_prefix(region);
}

static Origin never_written(Warp *warp, const Op *op, const Place *place, uint32_t lane,
                            uint32_t size)
{
    static const char *const fixes[] = {
        [PTX_GLOBAL] = "cudaMalloc does not clear memory. Copy the data in with cudaMemcpy, or "
                       "clear it with cudaMemset, before the kernel reads it.",
        [PTX_SHARED] = "Shared memory starts with garbage. Write every element that will be read "
                       "(zero for those past the end of the data), then __syncthreads().",
        [PTX_LOCAL] = "Give it a value where it is declared: float sums[4] = {0};",
    };
    const Object *object = place->object;
    Origin origin = origin_find(warp->worker, op->site, (uintptr_t)object);
    if (origin)
        return origin;
    if (site_is_toolkits(op->site) && object->base.space != PTX_GLOBAL)
        return origin_add(warp->worker, op->site, (uintptr_t)object, NULL);
    g_autofree char *position = object->is_alloca
                                    ? g_strdup("a part")
                                    : site_describe_position(warp->worker->launch->kernel, op->site,
                                                             size, place->offsets[lane]);
    Finding *finding =
        finding_new(FINDING_UNINITIALIZED, op->site->line, fixes[object->base.space],
                    "reads %s of %s, which nothing has written", position, object->base.name);
    finding->subject = object->base.space == PTX_LOCAL ? 0 : (uintptr_t)object;
    return origin_add(warp->worker, op->site, (uintptr_t)object,
                      warp_blame(warp, 1U << lane, finding));
}

void place_read(Warp *warp, const Op *op, const Place *place, uint32_t lane, Payload *payload)
{
    const Region *region = place->region;
    size_t offset = place_offset(place, lane);
    uint32_t size = payload->size;
    memcpy(payload->bytes + (size_t)lane * size, region->bytes + offset, size);
    payload->undefined &= ~(1U << lane);
    if (region_is_defined(region, offset, size) || warp->worker->sim->stage)
        return;
    payload->undefined |= 1U << lane;
    Origin fresh = ORIGIN_NONE;
    for (uint32_t i = 0; i < size; i++) {
        Origin origin = region_origin(region, offset + i) & (Origin)~ORIGIN_MAYBE_PADDING;
        if (region_byte_is_defined(region, offset + i))
            origin = ORIGIN_NONE;
        else if (!origin)
            origin = fresh = fresh ? fresh : never_written(warp, op, place, lane, size);
        else if (place->object->base.space == PTX_GLOBAL && warp->worker->bet) {
            warp_halt(warp, SIM_CANCELLED); /* the origin is another worker's */
            origin = ORIGIN_NONE;
        }
        payload->origins[lane * size + i] = origin;
    }
}

void place_write(Warp *warp, const Op *op, const Place *place, uint32_t lane,
                 const Payload *payload)
{
    Worker *worker = warp->worker;
    Region *region = place->region;
    size_t offset = place_offset(place, lane);
    uint32_t size = payload->size;
    bool is_global = place->object->base.space == PTX_GLOBAL;
    memcpy(region->bytes + offset, payload->bytes + (size_t)lane * size, size);
    region_define(region, offset, size, is_global && worker->concurrent);
    bool tagged = warp->tagged >> lane & 1;
    if (!tagged && !(payload->undefined >> lane & 1))
        return;
    if (is_global && worker->bet) {
        warp_halt(warp, SIM_CANCELLED);
        return;
    }
    const Origin *origins = payload->origins + (size_t)lane * size;
    for (uint32_t i = 0, end; i < size; i = end) {
        Origin origin = tagged ? ORIGIN_TAG : origins[i];
        for (end = i + 1; end < size && (tagged || origins[end] == origin);)
            end++;
        if (origin && !region->defined && !(origin & ORIGIN_MAYBE_PADDING))
            undefined_report(worker, origin, op->site, "is stored where the host can read it");
        else if (origin)
            region_undefine(region, offset + i, end - i, origin);
    }
    if (is_global && region->defined)
        g_hash_table_add(worker->sim->memory.incomplete, place->object);
}

/* With a size that the compiler knows, each lane's copy is one move. */
#define COPY_LANES(mask, size, to, from) \
    switch (size) {                      \
    case 4:                              \
        FOR_LANES_IN (lane, mask)        \
            memcpy(to, from, 4);         \
        break;                           \
    case 16:                             \
        FOR_LANES_IN (lane, mask)        \
            memcpy(to, from, 16);        \
        break;                           \
    default:                             \
        FOR_LANES_IN (lane, mask)        \
            memcpy(to, from, size);      \
        break;                           \
    }

void access_load(Warp *warp, const Op *op, PtxSpace space, const uint64_t addresses[LANES],
                 LaneMask lanes, Payload *payload)
{
    size_t size = payload->size;
    AccessRequest request = {op, SIM_LOAD, space, addresses, payload->size, lanes, false};
    Place place;
    memset(payload->bytes, 0, LANES * size);
    payload->undefined = 0;
    while (request_next(warp, &request, &place)) {
        place_announce(warp, op, &place, SIM_LOAD, payload->size, NULL);
        LaneMask undefined = undefined_lanes(&place, payload->size);
        COPY_LANES(place.lanes & ~undefined, size, payload->bytes + lane * size,
                   place.region->bytes + place_offset(&place, lane))
        FOR_LANES_IN (lane, undefined)
            place_read(warp, op, &place, lane, payload);
    }
}

void access_store(Warp *warp, const Op *op, PtxSpace space, const uint64_t addresses[LANES],
                  LaneMask lanes, const Payload *payload)
{
    size_t size = payload->size;
    AccessRequest request = {op, SIM_STORE, space, addresses, payload->size, lanes, false};
    Place place;
    warp->worker->changes++;
    while (request_next(warp, &request, &place) &&
           place_prepare_write(warp, op, &place, payload->size)) {
        place_announce(warp, op, &place, SIM_STORE, payload->size, payload->bytes);
        const MaskOrder *order = place.is_dense ? NULL : warp->worker->lane_order;
        if ((payload->undefined | warp->tagged) & place.lanes || order) {
            FOR_LANES_ORDERED (lane, place.lanes, order)
                place_write(warp, op, &place, lane, payload);
        } else {
            COPY_LANES(place.lanes, size, place.region->bytes + place_offset(&place, lane),
                       payload->bytes + lane * size)
            place_define(warp, &place, payload->size);
        }
    }
}

uint64_t payload_get(const Payload *payload, uint32_t lane, uint32_t position, uint32_t size,
                     Taint *taint)
{
    uint32_t at = lane * payload->size + position;
    uint64_t value = 0;
    memcpy(&value, payload->bytes + at, size);
    *taint = (Taint){0};
    for (uint32_t i = 0; payload->undefined >> lane & 1 && i < size; i++) {
        if (payload->origins[at + i]) {
            taint->bits |= UINT64_C(0xff) << 8 * i;
            taint->origin = origin_merge(taint->origin, payload->origins[at + i]);
        }
    }
    return value;
}

void payload_set(Payload *payload, uint32_t lane, uint32_t position, uint32_t size, uint64_t value,
                 Taint taint)
{
    uint32_t at = lane * payload->size + position;
    memcpy(payload->bytes + at, &value, size);
    if (!(payload->undefined >> lane & 1)) {
        if (!taint.bits)
            return;
        payload->undefined |= 1U << lane;
        memset(payload->origins + (size_t)lane * payload->size, 0, payload->size * sizeof(Origin));
    }
    /* Setting a bit field leaves the rest of its byte as garbage that nobody will look at. */
    bool any_bit_spoils =
        taint.origin & ORIGIN_COMPUTED || origin_source(taint.origin) == ORIGIN_TAG;
    for (uint32_t i = 0; i < size; i++) {
        uint8_t bits = (uint8_t)(taint.bits >> 8 * i);
        payload->origins[at + i] =
            bits == UINT8_MAX || (bits && any_bit_spoils) ? taint.origin : ORIGIN_NONE;
    }
}
