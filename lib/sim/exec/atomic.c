/* atom and red. Lanes take their turns in the launch's order. */
#include "sim/bet/bet.h"
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

#include <string.h>

enum { RESULT, ADDRESS, OPERAND, SWAP };

static void update_carefully(Warp *warp, const Op *op, const Place *place, uint32_t lane,
                             IsaUpdate update)
{
    const Atomic *atomic = op->data;
    Payload payload;
    payload.size = op->element;
    payload.undefined = 0;
    place_read(warp, op, place, lane, &payload);
    Taint old_taint;
    uint64_t old = payload_get(&payload, lane, 0, op->element, &old_taint);
    uint64_t new =
        update(old, operand_get(warp, op, OPERAND, lane), operand_get(warp, op, SWAP, lane));

    Origin origin = origin_merge(taint_of_operand(warp, op, OPERAND, lane).origin,
                                 taint_of_operand(warp, op, SWAP, lane).origin);
    if (!atomic->replaces)
        origin = origin_merge(old_taint.origin, origin);
    payload_set(&payload, lane, 0, op->element, new,
                (Taint){origin ? UINT64_MAX : 0, origin ? origin | ORIGIN_COMPUTED : ORIGIN_NONE});
    place_write(warp, op, place, lane, &payload);
    warp->worker->changes += new != old;
    operand_set(warp, op, RESULT, lane, old);
    taint_set(warp, op->operands.at[RESULT], lane, old_taint);
}

IsaUpdates atomic_updates(Warp *warp, const Op *op, const Place *place)
{
    const uint32_t *at = op->operands.at;
    return (IsaUpdates){place->region->bytes,
                        place->offsets,
                        place->lanes,
                        op->element,
                        lanes32(&warp->lanes, at[OPERAND]),
                        lanes32(&warp->lanes, at[SWAP]),
                        lanes32(&warp->lanes, at[RESULT])};
}

bool atomic_apply(const IsaAtomic *meaning, IsaUpdates updates, const MaskOrder *order)
{
    if (!order)
        return meaning->all(updates);
    bool changed = false;
    FOR_LANES_ORDERED (lane, updates.lanes, order) {
        updates.lanes = 1U << lane;
        changed |= meaning->all(updates);
    }
    return changed;
}

/* The host may be updating the same word at this very moment. */
static void update_beside_host(Warp *warp, const Op *op, const Place *place, uint32_t lane,
                               IsaUpdate update)
{
    void *at = place->region->bytes + place->offsets[lane];
    uint64_t b = operand_get(warp, op, OPERAND, lane);
    uint64_t c = operand_get(warp, op, SWAP, lane);
    uint64_t old = 0;
    uint64_t new = 0;
    do {
        old = op->element == 8 ? __atomic_load_n((uint64_t *)at, __ATOMIC_RELAXED)
                               : __atomic_load_n((uint32_t *)at, __ATOMIC_RELAXED);
        new = update(old, b, c) & low_bits(8U * op->element);
    } while (op->element == 8
                 ? !__sync_bool_compare_and_swap((uint64_t *)at, old, new)
                 : !__sync_bool_compare_and_swap((uint32_t *)at, (uint32_t)old, (uint32_t) new));
    warp->worker->changes += new != old;
    operand_set(warp, op, RESULT, lane, old);
}

static void update_place(Warp *warp, const Op *op, const Place *place)
{
    const Atomic *atomic = op->data;
    const IsaAtomic *meaning =
        place->object->base.space == PTX_SHARED ? atomic->in_shared : atomic->in_global;
    const MaskOrder *order = warp->worker->lane_order;
    bool is_plain = !warp->tagged && op->element >= 4 && !place->lane_stride &&
                    place_is_defined(place, op->element) &&
                    !(warp->tainted && (warp->undefined[op->operands.at[OPERAND] / REGISTER_BYTES] |
                                        warp->undefined[op->operands.at[SWAP] / REGISTER_BYTES]) &
                                           place->lanes);
    if (!is_plain) {
        FOR_LANES_ORDERED (lane, place->lanes, order)
            update_carefully(warp, op, place, lane, meaning->one);
        return;
    }
    if (atomic->is_system_wide && place->region->borrowed) {
        FOR_LANES_ORDERED (lane, place->lanes, order)
            update_beside_host(warp, op, place, lane, meaning->one);
    } else {
        warp->worker->changes += atomic_apply(meaning, atomic_updates(warp, op, place), order);
    }
    taint_clear(warp, op->operands.at[RESULT], place->lanes);
}

/* A loop that needs two locks may fail at the first, which is not the one that decides its end. */
static bool tries_a_lock(const Warp *warp, const Op *op)
{
    return warp->block->program->polls && op->site->loop &&
           !(op->site->order & (ORDER_COMBINES | ORDER_BLIND));
}

void run_atomic(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint64_t addresses[LANES];
    access_addresses(warp, op, ADDRESS, addresses);
    AccessRequest request = {op,          SIM_UPDATE,    op->space, addresses,
                             op->element, lanes->active, false};
    Place place;
    LaneMask skipped = lanes->active;
    while (request_next(warp, &request, &place) &&
           place_prepare_write(warp, op, &place, op->element)) {
        place_announce(warp, op, &place, SIM_UPDATE, op->element, NULL);
        skipped &= ~place.lanes;
        if (warp->worker->concurrent && place.object->base.space == PTX_GLOBAL &&
            (turn_defer_update(warp, op, &place) || warp->worker->ended))
            continue;
        update_place(warp, op, &place);
    }
    FOR_LANES_IN (lane, skipped)
        operand_set(warp, op, RESULT, lane, 0);
    taint_clear(warp, operands->at[RESULT], skipped);
    if (op->flags & OP_POLLS || tries_a_lock(warp, op))
        progress_note_poll(warp, op, addresses);
    progress_may_lag(warp);
}
