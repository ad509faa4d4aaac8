/* Each mbarrier's state lives in its own eight bytes of shared memory. A phase ends when all its
 * arrivals have come, and all the bytes that it was told to expect. */
#include "sim/exec/mbarrier.h"

#include "sim/exec/cluster.h"
#include "sim/exec/handlers.h"
#include "sim/exec/pending.h"
#include "sim/exec/warp.h"
#include "sim/rehearsal/stage.h"

enum { RESULT, ADDRESS, ARGUMENT };
enum { TESTS_BETWEEN_CHECKS = 1024 };

typedef union {
    uint64_t word;
    struct {
        uint64_t pending : MBARRIER_COUNT_BITS;
        uint64_t expected : MBARRIER_COUNT_BITS;
        int64_t bytes : MBARRIER_COUNT_BITS + 1; /* expected, less delivered */
        uint64_t phase : 1;
    };
} Mbarrier;

static Mbarrier *state_of(const MbarrierPlace *place)
{
    return (Mbarrier *)place->state;
}

/* ---- Explaining a phase that never ends ---- */

typedef struct {
    const Op *expecter, *deliverer; /* the latest in this phase */
    uint32_t expected, delivered;
} ByteCounts;

static ByteCounts *byte_counts(const MbarrierPlace *place)
{
    GHashTable **table = &place->owner->byte_counts;
    if (!*table)
        *table = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    ByteCounts *counts = g_hash_table_lookup(*table, place->state);
    if (!counts)
        g_hash_table_insert(*table, place->state, counts = g_new0(ByteCounts, 1));
    return counts;
}

static Finding *describe_bytes(const ByteCounts *counts, const Op *wait)
{
    const Op *at = counts->expecter    ? counts->expecter
                   : counts->deliverer ? counts->deliverer
                                       : wait;
    Finding *finding = finding_new(
        FINDING_HANG, at->site->line,
        "expect_tx must add up to the bytes of all the copies that report to this barrier in one "
        "phase. A box counts whole, even where it hangs over the tensor's edge.",
        "the mbarrier expects %u bytes but gets %u, so its phase never ends", counts->expected,
        counts->delivered);
    finding->other = wait->site->line;
    finding->note = g_strdup("it is waited for here");
    return finding;
}

static Finding *describe_arrivals(const Mbarrier *barrier, const Op *wait)
{
    uint32_t arrived = (uint32_t)(barrier->expected - barrier->pending);
    if (!arrived)
        return finding_new(FINDING_HANG, wait->site->line,
                           "The first phase has parity 0, and the parity to wait for flips each "
                           "time the barrier is used. If that is right, check who should arrive, "
                           "and that no phase can pass before all have waited for the one before.",
                           "this waits for an mbarrier's phase of parity %u, at which nobody ever "
                           "arrives",
                           (unsigned)barrier->phase);
    return finding_new(FINDING_HANG, wait->site->line,
                       "The count given to mbarrier.init must be the number of arrivals in each "
                       "phase: one for each thread that arrives, not for each that waits.",
                       "this waits for an mbarrier that gets only %u of its %u arrivals", arrived,
                       (unsigned)barrier->expected);
}

/* How sure it is that the barrier which this warp waits for is the cause, and no mere effect. */
typedef enum { NOT_WAITING, NOBODY_ARRIVED, SOME_ARRIVED, ONLY_BYTES_LACK } Evidence;

static Evidence evidence_of(const Warp *warp)
{
    const Mbarrier *barrier = warp ? (const Mbarrier *)warp->awaited : NULL;
    return !barrier                               ? NOT_WAITING
           : !barrier->pending                    ? ONLY_BYTES_LACK
           : barrier->pending < barrier->expected ? SOME_ARRIVED
                                                  : NOBODY_ARRIVED;
}

bool mbarrier_report_hang(const Block *block)
{
    Warp *culprit = NULL;
    FOR_MEMBERS (member, block)
        FOR_LANES_IN (index, member->live & member->runnable)
            if (evidence_of(member->warps[index]) > evidence_of(culprit))
                culprit = member->warps[index];
    if (!culprit)
        return false;
    GHashTable *table = culprit->block->byte_counts;
    const ByteCounts *counts = evidence_of(culprit) == ONLY_BYTES_LACK && table
                                   ? g_hash_table_lookup(table, culprit->awaited)
                                   : NULL;
    warp_report(culprit, culprit->lanes.active,
                counts
                    ? describe_bytes(counts, culprit->awaited_in)
                    : describe_arrivals((const Mbarrier *)culprit->awaited, culprit->awaited_in));
    warp_halt(culprit, SIM_HUNG);
    return true;
}

/* ---- Operations ---- */

static void announce(Warp *warp, const Op *op, const MbarrierPlace *place, SimSyncKind kind,
                     LaneMask lanes, const SimPending *pending)
{
    warp_announce(warp, op,
                  (SimSync){.kind = kind,
                            .lanes = lanes,
                            .key = place->key,
                            .pending = pending,
                            .owner = place->owner == warp->block ? NULL : &place->owner->base});
}

static void start_phase(const MbarrierPlace *place)
{
    if (place->owner->byte_counts)
        g_hash_table_remove(place->owner->byte_counts, place->state);
    place->owner->phases_ended++;
}

static void end_phase_if_complete(Warp *warp, const Op *op, const MbarrierPlace *place)
{
    Mbarrier *barrier = state_of(place);
    warp->worker->changes++;
    if (barrier->pending || barrier->bytes)
        return;
    barrier->pending = barrier->expected;
    barrier->phase++;
    start_phase(place);
    announce(warp, op, place, SIM_SYNC_PHASE, warp->lanes.active, NULL);
}

static void count_bytes(const Op *op, const MbarrierPlace *place, uint32_t bytes, bool expects)
{
    ByteCounts *counts = byte_counts(place);
    *(expects ? &counts->expecter : &counts->deliverer) = op;
    *(expects ? &counts->expected : &counts->delivered) += bytes;
    state_of(place)->bytes += expects ? (int64_t)bytes : -(int64_t)bytes;
}

void mbarrier_deliver(Warp *warp, const Op *op, const MbarrierPlace *place, uint32_t lane,
                      uint32_t bytes)
{
    if (stage_is_out_of_step(warp->worker->sim->stage))
        return;
    announce(warp, op, place, SIM_SYNC_ARRIVE, 1U << lane, NULL);
    count_bytes(op, place, bytes, false);
    end_phase_if_complete(warp, op, place);
}

static void report_too_many(Warp *warp, const Op *op, const MbarrierPlace *place, uint32_t lane)
{
    const ByteCounts *counts = byte_counts(place);
    /* One thread that runs ahead of its own wrong byte count gets here before anybody hangs. */
    warp_report(warp, 1U << lane,
                state_of(place)->bytes && counts->delivered
                    ? describe_bytes(counts, op)
                    : finding_new(FINDING_BARRIER, op->site->line,
                                  "The count given to mbarrier.init must be the number of arrivals "
                                  "in each phase. Let only one thread run arrive.expect_tx.",
                                  "more threads arrive at this mbarrier than the %u that it counts",
                                  (unsigned)state_of(place)->expected));
    warp_halt(warp, SIM_HUNG);
}

static void arrive(Warp *warp, const Op *op, const MbarrierPlace *place, uint32_t lane,
                   uint32_t argument)
{
    Mbarrier *barrier = state_of(place);
    uint32_t count = op->operands.mode & MBARRIER_EXPECTS ? 1 : argument;
    if (count > barrier->pending) {
        report_too_many(warp, op, place, lane);
        return;
    }
    operand_set(warp, op, RESULT, lane, barrier->word);
    if (op->operands.mode & MBARRIER_EXPECTS)
        count_bytes(op, place, argument, true);
    if ((op->operands.mode & MBARRIER_ACTION) == MBARRIER_DROP)
        barrier->expected -= count;
    barrier->pending -= count;
    end_phase_if_complete(warp, op, place);
}

/* libcu++ reads the clock and sleeps between its tests, so that its loop never quite repeats. */
static bool has_slept_in_vain(const Warp *warp)
{
    const uint64_t minute = UINT64_C(60000000000);
    return warp->awaited && warp->failed_tests >= TESTS_BETWEEN_CHECKS &&
           warp->cycles - warp->awaited_since > minute;
}

static void check_sleepers(Block *block)
{
    FOR_MEMBERS (member, block)
        FOR_LANES_IN (index, member->live & member->runnable)
            if (!has_slept_in_vain(member->warps[index]) &&
                !member->warps[index]->at_cluster_barrier)
                return;
    mbarrier_report_hang(block);
}

static void note_failure(Warp *warp, const Op *op, const MbarrierPlace *place)
{
    if (warp->awaited != place->state) {
        warp->awaited_since = warp->cycles;
        warp->failed_tests = 0;
    }
    warp->awaited = place->state;
    warp->awaited_in = op;
    warp->saw_no_change = true;
    if (++warp->failed_tests % TESTS_BETWEEN_CHECKS == 0)
        check_sleepers(warp->block);
}

static void test(Warp *warp, const Op *op, const MbarrierPlace *place, LaneMask lanes)
{
    LaneMask passed = stage_is_out_of_step(warp->worker->sim->stage) ? lanes : 0;
    FOR_LANES_IN (lane, lanes) {
        uint64_t argument = operand_get(warp, op, ARGUMENT, lane);
        uint64_t phase =
            op->operands.mode == MBARRIER_TEST ? (Mbarrier){.word = argument}.phase : argument & 1;
        passed |= (LaneMask)(state_of(place)->phase != phase) << lane;
        operand_set(warp, op, RESULT, lane, passed >> lane & 1);
    }
    if (passed == lanes)
        warp->awaited = NULL;
    else
        note_failure(warp, op, place);
    if (passed) {
        announce(warp, op, place, SIM_SYNC_WAIT, passed, NULL);
        pending_land_copies(warp, place->key);
    }
}

static void operate(Warp *warp, const Op *op, const MbarrierPlace *place, LaneMask lanes)
{
    MbarrierMode action = (MbarrierMode)(op->operands.mode & MBARRIER_ACTION);
    if (action == MBARRIER_TEST || action == MBARRIER_TEST_PARITY) {
        test(warp, op, place, lanes);
        return;
    }
    if (action != MBARRIER_INIT && stage_is_out_of_step(warp->worker->sim->stage))
        return;
    if (action == MBARRIER_TRACK_COPIES || action == MBARRIER_ARRIVE_AFTER_COPIES) {
        SimPending copies = pending_end(warp, SIM_QUEUE_COPIES, 0);
        announce(warp, op, place, SIM_SYNC_ARRIVE, lanes, &copies);
        pending_tie_copies(warp, lanes, place->key);
    } else if (action == MBARRIER_ARRIVE || action == MBARRIER_DROP) {
        announce(warp, op, place, SIM_SYNC_ARRIVE, lanes, NULL);
    }
    FOR_LANES_IN (lane, lanes) {
        uint32_t argument = (uint32_t)operand_get(warp, op, ARGUMENT, lane);
        if (action == MBARRIER_INIT) {
            *state_of(place) = (Mbarrier){.pending = argument, .expected = argument};
            start_phase(place);
            announce(warp, op, place, SIM_SYNC_MBARRIER, 1U << lane, NULL);
        } else if (action == MBARRIER_EXPECT || action == MBARRIER_COMPLETE) {
            count_bytes(op, place, argument, action == MBARRIER_EXPECT);
            end_phase_if_complete(warp, op, place);
        } else if (action != MBARRIER_INVAL && action != MBARRIER_TRACK_COPIES &&
                   !warp->worker->ended) {
            arrive(warp, op, place, lane, argument);
        }
    }
}

static void report_unset(Warp *warp, const Op *op, uint32_t lane)
{
    warp_report(warp, 1U << lane,
                finding_new(FINDING_UNINITIALIZED, op->site->line,
                            "Let one thread initialise it, then __syncthreads() before any use "
                            "(cluster.sync() if other blocks use it).",
                            "uses an mbarrier that has not been initialised"));
    warp_halt(warp, SIM_HUNG);
}

bool mbarrier_find(Warp *warp, const Op *op, PtxSpace space, uint64_t address, uint32_t lane,
                   MbarrierPlace *found)
{
    uint64_t addresses[LANES] = {0};
    addresses[lane] = address;
    AccessRequest request = {op, SIM_UPDATE, space, addresses, sizeof(Mbarrier), 1U << lane, false};
    Place place;
    if (!request_next(warp, &request, &place))
        return false;
    if (op->kind == OP_MBARRIER && op->operands.mode == MBARRIER_INIT)
        place_define(warp, &place, sizeof(Mbarrier));
    if (place.object->base.space != PTX_SHARED || !place_is_defined(&place, sizeof(Mbarrier))) {
        report_unset(warp, op, lane);
        return false;
    }
    Block *owner = place.owner ? place.owner : warp->block;
    *found = (MbarrierPlace){place.region->bytes + place.offsets[lane], owner,
                             barrier_key(owner, place.object->base.address + place.offsets[lane])};
    return true;
}

void run_mbarrier(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint64_t addresses[LANES];
    access_addresses(warp, op, ADDRESS, addresses);
    for (LaneMask rest = lanes->active; rest && !warp->worker->ended;) {
        uint32_t first = first_lane(rest);
        LaneMask same = 0;
        FOR_LANES (lane)
            same |= (LaneMask)(addresses[lane] == addresses[first]) << lane;
        MbarrierPlace place;
        if (mbarrier_find(warp, op, op->space, addresses[first], first, &place))
            operate(warp, op, &place, same & rest);
        rest &= ~same;
    }
}
