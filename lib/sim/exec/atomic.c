/* atom and red. Lanes take their turns in the launch's order. */
#include "sim/bet/bet.h"
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

#include <string.h>

enum { RESULT, ADDRESS, OPERAND, SWAP };

typedef uint64_t (*Update)(uint64_t old, uint64_t b, uint64_t c);

static void update_carefully(Warp *warp, const Op *op, const Place *place, uint32_t lane,
                             Update update)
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

void atomic_operands(Warp *warp, const Op *op, uint64_t operands[LANES])
{
    for (uint32_t lane = 0; lane < LANES; lane++)
        operands[lane] = operand_get(warp, op, OPERAND, lane);
}

ALWAYS_INLINE uint64_t update_at(uint8_t *bytes, Update update, uint64_t b, uint64_t c,
                                 uint32_t size, uint64_t *changed)
{
    uint64_t old = 0;
    memcpy(&old, bytes, size);
    uint64_t new = update(old, b, c);
    memcpy(bytes, &new, size);
    *changed |= (old ^ new) & low_bits(8 * size);
    return old;
}

void atomic_apply(const Op *op, uint8_t *bytes, const uint32_t offsets[LANES],
                  const uint64_t operands[LANES], LaneMask lanes, const MaskOrder *order)
{
    Update update = ((const Atomic *)op->data)->in_global;
    uint64_t changed = 0;
    FOR_LANES_ORDERED (lane, lanes, order) {
        if (op->element == 4)
            update_at(bytes + offsets[lane], update, operands[lane], 0, 4, &changed);
        else
            update_at(bytes + offsets[lane], update, operands[lane], 0, op->element, &changed);
    }
}

ALWAYS_INLINE void update_lanes(Warp *warp, const Op *op, const Place *place, Update update,
                                uint32_t size)
{
    const uint32_t *at = op->operands.at;
    uint64_t changed = 0;
    const MaskOrder *order = warp->worker->lane_order;
    FOR_LANES_ORDERED (lane, place->lanes, order)
        register_set(warp, at[RESULT], size == 8, lane,
                     update_at(place->region->bytes + place_offset(place, lane), update,
                               register_get(warp, at[OPERAND], size == 8, lane),
                               register_get(warp, at[SWAP], size == 8, lane), size, &changed));
    warp->worker->changes += changed != 0;
}

void run_atomic(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const Atomic *atomic = op->data;
    uint64_t addresses[LANES];
    access_addresses(warp, op, ADDRESS, addresses);
    Request request = {op, SIM_UPDATE, op->space, addresses, op->element, lanes->active, false};
    Place place;
    LaneMask skipped = lanes->active;
    while (request_next(warp, &request, &place) &&
           place_prepare_write(warp, op, &place, op->element)) {
        place_announce(warp, op, &place, SIM_UPDATE, op->element, NULL);
        skipped &= ~place.lanes;
        if (warp->worker->concurrent && place.object->base.space == PTX_GLOBAL &&
            (turn_defer_update(warp, op, &place) || warp->worker->ended))
            continue;
        Update update =
            place.object->base.space == PTX_SHARED ? atomic->in_shared : atomic->in_global;
        if (warp->tainted || warp->dyed || op->element < 4 ||
            !place_is_defined(&place, op->element)) {
            FOR_LANES_ORDERED (lane, place.lanes, warp->worker->lane_order)
                update_carefully(warp, op, &place, lane, update);
        } else if (op->element == 4) {
            update_lanes(warp, op, &place, update, 4);
        } else {
            update_lanes(warp, op, &place, update, 8);
        }
    }
    FOR_LANES_IN (lane, skipped)
        operand_set(warp, op, RESULT, lane, 0);
    taint_clear(warp, operands->at[RESULT], skipped);
    if (op->flags & OP_POLLS)
        progress_note_poll(warp, op, addresses);
}
