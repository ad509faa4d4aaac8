/* mbarrier objects. Each one's state lives in its own eight bytes of shared memory. */
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

#include <string.h>

enum { RESULT, ADDRESS, ARGUMENT };
enum { PHASE_BITS = 63 - 2 * MBARRIER_COUNT_BITS };

typedef union {
    uint64_t word;
    struct {
        uint64_t pending : MBARRIER_COUNT_BITS;
        uint64_t expected : MBARRIER_COUNT_BITS;
        uint64_t phase : PHASE_BITS;
        uint64_t unused : 1;
    };
} Mbarrier;

static void arrive(Warp *warp, Mbarrier *barrier, uint64_t count)
{
    barrier->pending -= count;
    if (!barrier->pending) {
        barrier->pending = barrier->expected;
        barrier->phase++;
    }
    warp->worker->changes++;
}

static uint64_t operate(Warp *warp, MbarrierMode mode, Mbarrier *barrier, uint64_t argument)
{
    uint64_t before = barrier->word;
    switch (mode) {
    case MBARRIER_INIT:
        *barrier = (Mbarrier){.pending = argument, .expected = argument};
        break;
    case MBARRIER_DROP:
        barrier->expected -= argument;
        arrive(warp, barrier, argument);
        break;
    case MBARRIER_ARRIVE:
    case MBARRIER_ARRIVE_AFTER_COPIES:
        arrive(warp, barrier, argument);
        break;
    case MBARRIER_TEST:
        return barrier->phase != (Mbarrier){.word = argument}.phase;
    case MBARRIER_TEST_PARITY:
        return (barrier->phase & 1U) != (argument & 1);
    case MBARRIER_INVAL:
    case MBARRIER_TRACK_COPIES:
        break;
    }
    return before;
}

static void report_unset(Warp *warp, const Op *op, uint32_t lane)
{
    warp_report(warp, 1U << lane,
                finding_new(FINDING_UNINITIALIZED, op->site->line,
                            "Let one thread initialise it, then __syncthreads() before any use.",
                            "uses an mbarrier that has not been initialised"));
    warp_halt(warp, SIM_HUNG);
}

void run_mbarrier(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    MbarrierMode mode = (MbarrierMode)operands->mode;
    bool tests = mode == MBARRIER_TEST || mode == MBARRIER_TEST_PARITY;
    if (mode >= MBARRIER_TRACK_COPIES)
        async_copies_land(warp, lanes->active, -1);
    uint64_t addresses[LANES];
    access_addresses(warp, op, ADDRESS, addresses);
    Request request = {op,   SIM_UPDATE, op->space, addresses, sizeof(Mbarrier), lanes->active,
                       false};
    Place place;
    while (request_next(warp, &request, &place)) {
        if (mode == MBARRIER_INIT)
            place_define(warp, &place, sizeof(Mbarrier));
        if (!place_is_defined(&place, sizeof(Mbarrier))) {
            report_unset(warp, op, first_lane(place.lanes));
            return;
        }
        FOR_LANES_IN (lane, place.lanes) {
            uint8_t *bytes = place.region->bytes + place_offset(&place, lane);
            Mbarrier barrier;
            memcpy(&barrier, bytes, sizeof barrier);
            uint64_t result = operate(warp, mode, &barrier, operand_get(warp, op, ARGUMENT, lane));
            memcpy(bytes, &barrier, sizeof barrier);
            operand_set(warp, op, RESULT, lane, result);
            uint64_t key = place.object->base.address + place.offsets[lane];
            if (tests && !result)
                warp->saw_no_change = true;
            else if (mode > MBARRIER_INVAL)
                warp_sync(warp, op, tests ? SIM_SYNC_WAIT : SIM_SYNC_ARRIVE, 1U << lane, key);
        }
    }
}
