/* cp.async, and the groups in which all asynchronous operations are waited for. */
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/pending.h"

enum { TO, FROM, BYTES_READ };

/* Bytes past those that a lane asks for are zero, and are not read. */
static void read_source(Warp *warp, const Op *op, Payload *payload)
{
    uint64_t from[LANES] = {0};
    LaneMask whole = 0;
    LaneMask partial = 0;
    FOR_LANES_IN (lane, warp->lanes.active) {
        uint64_t count = operand_get(warp, op, BYTES_READ, lane);
        whole |= (LaneMask)(count >= op->element) << lane;
        partial |= (LaneMask)(count && count < op->element) << lane;
    }
    FOR_LANES_IN (lane, whole | partial)
        from[lane] = operand_get(warp, op, FROM, lane) + op->operands.mode;
    payload->size = op->element;
    access_load(warp, op, PTX_GLOBAL, from, whole, payload);
    FOR_LANES_IN (lane, partial) {
        Payload byte;
        byte.size = 1;
        for (uint32_t i = 0; i < operand_get(warp, op, BYTES_READ, lane); i++, from[lane]++) {
            Taint taint;
            access_load(warp, op, PTX_GLOBAL, from, 1U << lane, &byte);
            uint64_t value = payload_get(&byte, lane, 0, 1, &taint);
            payload_set(payload, lane, i, 1, value, taint);
        }
    }
    FOR_LANES_IN (lane, warp->tagged) {
        payload->undefined |= 1U << lane;
        for (uint32_t i = 0; i < payload->size; i++)
            payload->origins[lane * payload->size + i] = ORIGIN_TAG;
    }
}

void run_async_copy(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Payload payload;
    read_source(warp, op, &payload);
    uint64_t to[LANES];
    access_addresses(warp, op, TO, to);
    SimPending pending = pending_issue(warp, SIM_QUEUE_COPIES, 0);
    warp->issuing = &pending;
    access_store(warp, op, PTX_SHARED, to, lanes->active, &payload);
    warp->issuing = NULL;
    pending_note_copy(warp, lanes->active, pending.number);
}

void run_async_commit(Lanes *lanes, const Operands *operands)
{
    pending_commit(WARP_OF(lanes), (SimQueue)OP_OF(operands)->offset, lanes->active);
}

void run_async_wait(Lanes *lanes, const Operands *operands)
{
    const Op *op = OP_OF(operands);
    SimQueue queue = (SimQueue)op->offset;
    if (queue == SIM_QUEUE_BULK_WRITES)
        pending_wait(WARP_OF(lanes), op, SIM_QUEUE_BULK_READS, lanes->active, operands->mode);
    pending_wait(WARP_OF(lanes), op, queue, lanes->active, operands->mode);
}
