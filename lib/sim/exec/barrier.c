/* Block barriers and fences. A warp arrives once all of its live lanes have, and threads that have
 * exited are not waited for. */
#include "sim/checks/checks.h"
#include "sim/exec/handlers.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

static uint32_t barrier_operand(Warp *warp, const Op *op, uint32_t source, uint32_t lane)
{
    return (uint32_t)operand_get(warp, op, op->destinations + source, lane);
}

static BarrierMode action_of(const Op *op)
{
    return (BarrierMode)(op->operands.mode & BARRIER_ACTION);
}

/* The optimiser may copy a barrier, so copies from one place in the source are the same one. */
static bool same_barrier(const Op *a, const Op *b)
{
    if (a == b || !(a->operands.mode & b->operands.mode & BARRIER_ALIGNED))
        return true;
    return source_line_equal(a->site->line, b->site->line);
}

static void report_mismatch(Warp *warp, const Op *one, uint32_t one_thread, const Op *other,
                            uint32_t other_thread)
{
    /* The earlier one is the one that some threads skipped. */
    bool swap = other < one;
    const Op *first = swap ? other : one;
    if (!warp->worker->sim->options.checks || !warp_first_at(warp, first->site, FINDING_BARRIER))
        return;
    worker_report(warp->worker, barrier_not_reached(
                                    &warp->block->base, first->site,
                                    swap ? other_thread : one_thread, (swap ? one : other)->site,
                                    swap ? one_thread : other_thread, "waits at this one instead"));
}

static void deliver_votes(Warp *warp, const Barrier *barrier)
{
    const Op *op = warp->barrier;
    uint32_t result = barrier->votes;
    if (action_of(op) == BARRIER_AND)
        result = barrier->votes == barrier->threads;
    else if (action_of(op) == BARRIER_OR)
        result = barrier->votes != 0;
    FOR_LANES_IN (lane, warp->alive)
        operand_set(warp, op, 0, lane, result);
    taint_clear(warp, op->operands.at[0], warp->alive);
}

static void release_if_complete(Warp *last, uint32_t id)
{
    Block *block = last->block;
    Barrier *barrier = &block->barriers[id];
    bool whole_block = barrier->waiting == block->live;
    if (!barrier->arrivals ||
        !(whole_block || (barrier->expected && barrier->arrivals >= barrier->expected)))
        return;
    if (whole_block) {
        const Warp *waiter = block->warps[barrier->first_warp];
        if (block->program->has_detours && barrier->first->operands.mode & BARRIER_ALIGNED)
            warp_announce_flow(waiter, (SimFlow){.kind = SIM_BARRIER_OPENS,
                                                 .site = barrier->first->site,
                                                 .lanes = waiter->alive});
        block->base.phase++;
        warp_sync(last, barrier->first, SIM_SYNC_BLOCK, last->alive, id);
    }
    uint64_t key = barrier_key(block, id);
    if (!whole_block)
        warp_sync(last, barrier->first, SIM_SYNC_PHASE, last->alive, key);
    if (!whole_block || barrier->threads) {
        FOR_LANES_IN (index, barrier->waiting) {
            Warp *warp = block->warps[index];
            if (!whole_block)
                warp_sync(warp, warp->barrier, SIM_SYNC_WAIT, warp->alive, key);
            if (warp->barrier->destinations)
                deliver_votes(warp, barrier);
        }
    }
    if (barrier->expected)
        warp_sync(last, barrier->first, SIM_SYNC_FORGET, last->alive, key);
    block->runnable |= barrier->waiting;
    *barrier = (Barrier){0};
}

static inline void wait_at(Warp *warp, Barrier *barrier)
{
    barrier->waiting |= 1U << warp->base.index;
    warp->block->runnable &= ~(1U << warp->base.index);
    warp->state = WARP_BLOCKED;
}

void barrier_warp_arrived(Warp *warp)
{
    Block *block = warp->block;
    const Op *op = warp->barrier;
    uint32_t lane = first_lane(warp->alive);
    uint32_t id = barrier_operand(warp, op, 0, lane) % BARRIERS;
    Barrier *barrier = &block->barriers[id];
    warp->at_barrier = 0;

    if (!barrier->arrivals++) {
        barrier->first = op;
        barrier->first_warp = warp->base.index;
        barrier->expected = barrier_operand(warp, op, 1, lane) / LANES;
    } else if (!same_barrier(op, barrier->first)) {
        report_mismatch(warp, barrier->first,
                        barrier->first_warp * LANES +
                            first_lane(block->warps[barrier->first_warp]->alive),
                        op, warp->base.index * LANES + lane);
    }
    if (op->destinations) {
        LaneMask votes = predicate_mask(lanes32(&warp->lanes, op->operands.at[3])) & warp->alive;
        barrier->votes += (uint32_t)__builtin_popcount(votes);
        barrier->threads += (uint32_t)__builtin_popcount(warp->alive);
    }
    if (barrier->expected)
        warp_sync(warp, op, SIM_SYNC_ARRIVE, warp->alive, barrier_key(block, id));
    if (action_of(op) != BARRIER_ARRIVE)
        wait_at(warp, barrier);
    release_if_complete(warp, id);
}

void run_barrier(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    if (warp->at_barrier && !same_barrier(op, warp->barrier))
        report_mismatch(warp, warp->barrier,
                        warp->base.index * LANES + first_lane(warp->at_barrier), op,
                        warp->base.index * LANES + first_lane(lanes->active));
    warp->barrier = op;
    warp->at_barrier |= lanes->active;
    if (lanes->active == warp->alive)
        barrier_warp_arrived(warp);
    else
        path_wait(warp, PATH_AT_BARRIER);
}

void run_syncthreads(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Barrier *barrier = warp->block->barriers;
    if (lanes->active != warp->alive || warp->join || (barrier->arrivals && barrier->first != op)) {
        run_barrier(lanes, operands);
        return;
    }
    warp->barrier = op;
    if (!barrier->arrivals++) {
        barrier->first = op;
        barrier->first_warp = warp->base.index;
    }
    wait_at(warp, barrier);
    if (barrier->waiting == warp->block->live)
        release_if_complete(warp, 0);
}

void barrier_warp_exited(Warp *warp)
{
    Block *block = warp->block;
    block->live &= ~(1U << warp->base.index);
    block->runnable &= block->live;
    for (uint32_t id = 0; block->live & ~block->runnable && id < BARRIERS; id++)
        release_if_complete(warp, id);
}

void barrier_report_deadlock(Warp *warp)
{
    warp_report(
        warp, warp->alive,
        finding_new(FINDING_BARRIER, warp->barrier->site->line,
                    "Check that the warps agree on each barrier's number and thread count.",
                    "this barrier never completes: the other warps wait at different ones"));
    warp_halt(warp, SIM_HUNG);
}

void run_fence(Lanes *lanes, const Operands *operands)
{
    warp_sync(WARP_OF(lanes), OP_OF(operands), SIM_SYNC_FENCE, lanes->active, 0);
}
