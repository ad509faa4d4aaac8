/* Divergence. A branch splits the running path in two, and makes a join at the branch's immediate
 * post-dominator, where they merge again. Joins are only a preference: lanes that wait at one move
 * on as soon as the others are spinning or blocked, which is what lets a lock within a warp work.
 */
#include "sim/exec/handlers.h"
#include "sim/exec/warp.h"

#include <string.h>

static void path_push(Warp *warp, const Op *pc, LaneMask lanes, uint8_t join, PathState state)
{
    warp->paths[warp->path_count++] = (Path){pc, lanes, join, (uint8_t)state};
}

static void head_for(Warp *warp, uint8_t join)
{
    warp->join = join;
    warp->join_at = warp->joins[join].at;
}

/* Runs a waiting path, with any others that are at the same place and headed the same way. */
static void path_resume(Warp *warp, uint32_t index)
{
    Path path = warp->paths[index];
    uint8_t kept = 0;
    for (uint32_t i = 0; i < warp->path_count; i++) {
        const Path *other = &warp->paths[i];
        if (other->pc == path.pc && other->join == path.join && other->state == path.state &&
            calls_depth(warp, first_lane(other->lanes)) ==
                calls_depth(warp, first_lane(path.lanes)))
            path.lanes |= other->lanes;
        else
            warp->paths[kept++] = *other;
    }
    warp->path_count = kept;
    warp->pc = path.pc;
    head_for(warp, path.join);
    warp_activate(warp, path.lanes);
}

/* Lets the lanes that have arrived go on, whether or not they are all there. */
static void join_release(Warp *warp, Join *join)
{
    path_push(warp, join->at, join->arrived, join->parent, PATH_READY);
    join->members &= ~join->arrived;
    join->arrived = 0;
    while (warp->join_count > 1 && !warp->joins[warp->join_count - 1].members)
        warp->join_count--;
}

static bool release_innermost_join(Warp *warp)
{
    for (uint32_t i = warp->join_count; i-- > 1;) {
        if (warp->joins[i].arrived) {
            join_release(warp, &warp->joins[i]);
            return true;
        }
    }
    return false;
}

static bool resume_ready_path(Warp *warp)
{
    for (uint32_t i = warp->path_count; i-- > 0;) {
        if (warp->paths[i].state == PATH_READY) {
            path_resume(warp, i);
            return true;
        }
    }
    return false;
}

void paths_wake(Warp *warp, LaneMask lanes)
{
    for (uint32_t i = warp->path_count; i-- > 0;) {
        Path *path = &warp->paths[i];
        LaneMask woken = path->lanes & lanes;
        if (woken == path->lanes) {
            path->state = PATH_READY;
        } else if (woken) {
            path->lanes &= ~woken;
            path_push(warp, path->pc, woken, path->join, PATH_READY);
        }
    }
}

static const Path *path_in_state(const Warp *warp, PathState state)
{
    for (uint32_t i = 0; i < warp->path_count; i++)
        if (warp->paths[i].state == state)
            return &warp->paths[i];
    return NULL;
}

uint32_t paths_ready(const Warp *warp)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < warp->path_count; i++)
        count += warp->paths[i].state == PATH_READY;
    return count;
}

static void report_partial_warp(Warp *warp, const Op *op, LaneMask present)
{
    warp_report(warp, present,
                finding_new(FINDING_WARP_MASK, op->site->line,
                            "All 32 lanes must execute this together: keep it out of branches that "
                            "differ within a warp, and make the block a multiple of 32 threads.",
                            "%s needs the whole warp, but only lanes 0x%08x reach it",
                            op->site->instruction->opcode, present));
    warp_halt(warp, SIM_HUNG);
}

/* Reruns a whole-warp operation once every lane waits in it, as one path. */
static bool gather_all_lanes(Warp *warp)
{
    const Path *first = path_in_state(warp, PATH_AT_ALL_LANES);
    if (!first)
        return false;
    LaneMask present = 0;
    for (uint32_t i = 0; i < warp->path_count; i++)
        if (warp->paths[i].pc == first->pc && warp->paths[i].state == PATH_AT_ALL_LANES)
            present |= warp->paths[i].lanes;
    if (present != ALL_LANES) {
        report_partial_warp(warp, first->pc - 1, present);
        return true;
    }
    warp->pc = first->pc - 1;
    warp->path_count = 0;
    warp->join_count = 1;
    head_for(warp, 0);
    warp_activate(warp, ALL_LANES);
    return true;
}

/* The running path has stopped. */
static void find_next_path(Warp *warp)
{
    while (!resume_ready_path(warp)) {
        if (exchanges_complete(warp, false) || release_innermost_join(warp))
            continue;
        if (warp->at_barrier == warp->alive) {
            paths_wake(warp, warp->alive);
            resume_ready_path(warp);
            barrier_warp_arrived(warp);
            return;
        }
        if (gather_all_lanes(warp))
            return;
        exchanges_complete(warp, true);
    }
}

void path_wait(Warp *warp, PathState state)
{
    path_push(warp, warp->pc, warp->lanes.active, warp->join, state);
    find_next_path(warp);
}

void run_all_lanes(Lanes *lanes, const Operands *operands)
{
    if (lanes->active == ALL_LANES)
        OP_OF(operands)->inner(lanes, operands);
    else
        path_wait(WARP_OF(lanes), PATH_AT_ALL_LANES);
}

static bool is_headed_for(const Warp *warp, const Op *at)
{
    return warp->join_at == at &&
           (!warp->calls ||
            warp->joins[warp->join].depth == calls_depth(warp, first_lane(warp->lanes.active)));
}

/* Makes the active lanes meet again at a place, if there is one and room to remember it. */
static void plan_join(Warp *warp, const Op *at, uint32_t depth)
{
    if (!at || warp->join_count == MAX_JOINS ||
        (warp->join_at == at && warp->joins[warp->join].depth == depth))
        return;
    warp->joins[warp->join_count] =
        (Join){.at = at, .members = warp->lanes.active, .depth = depth, .parent = warp->join};
    head_for(warp, warp->join_count++);
}

void run_join(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    if (!is_headed_for(warp, OP_OF(operands)))
        return;
    Join *join = &warp->joins[warp->join];
    join->arrived |= lanes->active;
    if (join->arrived == join->members && !warp->path_count && warp->join + 1 == warp->join_count) {
        /* The end of a plain `if`: there is nothing to choose from. */
        warp->join_count--;
        head_for(warp, join->parent);
        warp_activate(warp, join->members);
        return;
    }
    if (join->arrived == join->members)
        join_release(warp, join);
    find_next_path(warp);
}

static void remove_lanes(Warp *warp, LaneMask lanes)
{
    if (warp->block->program->has_detours)
        warp_announce_flow(warp, (SimFlow){.kind = SIM_EXITED, .lanes = lanes});
    warp->alive &= ~lanes;
    for (uint32_t i = warp->join_count; i-- > 1;) {
        Join *join = &warp->joins[i];
        join->members &= ~lanes;
        if (join->arrived && join->arrived == join->members)
            join_release(warp, join);
    }
}

void run_exit(Lanes *lanes, const Operands *operands)
{
    (void)operands;
    Warp *warp = WARP_OF(lanes);
    remove_lanes(warp, lanes->active);
    if (warp->alive) {
        find_next_path(warp);
    } else {
        warp->state = WARP_BLOCKED;
        barrier_warp_exited(warp);
    }
}

/* Paths are resumed from the end of the list. */
static void send_newest_path_back(Warp *warp)
{
    Path newest = warp->paths[warp->path_count - 1];
    memmove(warp->paths + 1, warp->paths, (warp->path_count - 1U) * sizeof(Path));
    warp->paths[0] = newest;
}

/* Gives every other path, and then every other warp, a turn. */
static void yield(Warp *warp, const Op *op)
{
    warp->yielded_in = op;
    bool stalled = warp->saw_no_change;
    warp->saw_no_change = false;
    if (stalled || warp->worker->program->polls) {
        exchanges_complete(warp, false);
        /* The lanes at any join may hold the lock that these are waiting for. */
        while (release_innermost_join(warp))
            send_newest_path_back(warp);
    }
    if (warp->path_count) {
        path_push(warp, warp->pc, warp->lanes.active, warp->join, PATH_READY);
        send_newest_path_back(warp);
        resume_ready_path(warp);
    }
    warp->state = stalled ? WARP_STALLED : WARP_YIELDED;
}

static inline ptrdiff_t loop_span(const Op *op)
{
    return op->target ? op - op->target : 0;
}

ALWAYS_INLINE void count_iteration(Warp *warp, const Op *op)
{
    if (op != warp->widest_loop &&
        (!warp->widest_loop || loop_span(op) > loop_span(warp->widest_loop)))
        warp->widest_loop = op;
    /* Turns end at the same point of the outer loop if they can, so that they can be compared. */
    if ((--warp->fuel <= 0 && (op == warp->widest_loop || warp->fuel < -ITERATIONS_PER_TURN)) ||
        warp->saw_no_change)
        yield(warp, op);
}

void path_count_call(Warp *warp)
{
    if (--warp->fuel <= 0)
        yield(warp, NULL);
}

void run_jump(Lanes *lanes, const Operands *operands)
{
    const Op *op = OP_OF(operands);
    WARP_OF(lanes)->pc = op->target;
    if (op->flags & OP_LOOPS)
        count_iteration(WARP_OF(lanes), op);
}

static bool target_goes_first(const Warp *warp, const Op *branch)
{
    const SimSchedule *schedule = &warp->worker->run->schedule;
    if (schedule->order != SIM_SHUFFLED)
        return schedule->order == SIM_REVERSED;
    uint64_t who = warp->block->base.number * MAX_WARPS + warp->base.index;
    return hash_mix(hash_mix(schedule->seed, who), branch->site->index + 1) >> 63;
}

static void diverge(Warp *warp, const Op *op, LaneMask taken)
{
    LaneMask active = warp->lanes.active;
    plan_join(warp, op->join, calls_depth(warp, first_lane(active)));
    /* Lanes that leave a loop or skip a body are at the join already, and need no turn. */
    if (op->join == op->target && is_headed_for(warp, op->join)) {
        warp->joins[warp->join].arrived |= taken;
        warp_activate(warp, active & ~taken);
    } else if (op->join == warp->pc && is_headed_for(warp, op->join)) {
        warp->joins[warp->join].arrived |= active & ~taken;
        warp->pc = op->target;
        warp_activate(warp, taken);
    } else if (target_goes_first(warp, op)) {
        path_push(warp, warp->pc, active & ~taken, warp->join, PATH_READY);
        warp->pc = op->target;
        warp_activate(warp, taken);
    } else {
        path_push(warp, op->target, taken, warp->join, PATH_READY);
        warp_activate(warp, active & ~taken);
    }
}

G_GNUC_NO_INLINE static void branch_in_general(Warp *warp, const Op *op, LaneMask taken)
{
    if (taken == warp->lanes.active)
        warp->pc = op->target;
    else
        diverge(warp, op, taken);
    if (op->flags & OP_LOOPS)
        count_iteration(warp, op);
}

ALWAYS_INLINE void take_branch(Lanes *lanes, const Op *op, LaneMask taken)
{
    Warp *warp = WARP_OF(lanes);
    taken &= lanes->active;
    if (!taken)
        return;
    if (taken == lanes->active && !(op->flags & OP_LOOPS))
        warp->pc = op->target + (op->flags & OP_TO_JOIN && warp->join_at != op->target);
    else
        branch_in_general(warp, op, taken);
}

ALWAYS_INLINE LaneMask branching_lanes(Lanes *lanes, const Operands *operands, uint32_t operand)
{
    LaneMask holds = predicate_mask(lanes32(lanes, operands->at[operand]));
    return operands->mode ? ~holds : holds;
}

void path_branch(Warp *warp, const Op *op, LaneMask taken)
{
    take_branch(&warp->lanes, op, taken);
}

VECTOR_HANDLER(branch)
{
    take_branch(lanes, OP_OF(operands), branching_lanes(lanes, operands, 0));
}

void run_announcing_branch(Lanes *lanes, const Operands *operands)
{
    const Op *op = OP_OF(operands);
    LaneMask taken = branching_lanes(lanes, operands, 0);
    LaneMask leaving = lanes->active & (op->flags & OP_ANNOUNCES_TAKEN ? taken : ~taken);
    if (op->flow != SIM_ROUND_EXCHANGE || leaving != lanes->active)
        warp_announce_flow(WARP_OF(lanes), (SimFlow){.kind = op->flow,
                                                     .site = op->site,
                                                     .next = op->target->site,
                                                     .lanes = leaving});
    take_branch(lanes, op, taken);
}

void run_hoist_condition(Lanes *lanes, const Operands *operands)
{
    *invariant_condition(lanes, OP_OF(operands)) =
        (InvariantCondition){.lanes = branching_lanes(lanes, operands, 1)};
}

void run_invariant_branch(Lanes *lanes, const Operands *operands)
{
    take_branch(lanes, OP_OF(operands), invariant_condition(lanes, OP_OF(operands))->lanes);
}

Handler branch_handler(VectorLevel level)
{
    return branch[level];
}

void path_scatter(Warp *warp, const Op *const targets[LANES], const Op *join)
{
    LaneMask rest = warp->lanes.active;
    bool planned = false;
    for (;;) {
        const MaskOrder *order = warp->worker->lane_order;
        uint32_t leader =
            order ? order->member[first_lane(mask_order_positions(order, rest))] : first_lane(rest);
        const Op *target = targets[leader];
        LaneMask group = 0;
        FOR_LANES_IN (lane, rest)
            group |= (LaneMask)(targets[lane] == target) << lane;
        rest &= ~group;
        if (!rest) {
            warp->pc = target;
            warp_activate(warp, group);
            return;
        }
        if (!planned && join) {
            /* A call has already pushed its frame, and its lanes meet after they return. */
            uint32_t depth = calls_depth(warp, first_lane(group));
            plan_join(warp, join, warp->pc[-1].kind == OP_CALL ? depth - 1 : depth);
        }
        planned = true;
        path_push(warp, target, group, warp->join, PATH_READY);
    }
}

void run_switch(Lanes *lanes, const Operands *operands)
{
    const Op *op = OP_OF(operands);
    const Switch *table = op->data;
    Warp *warp = WARP_OF(lanes);
    const Op *targets[LANES];
    FOR_LANES_IN (lane, lanes->active) {
        uint64_t index = operand_get(warp, op, 0, lane);
        if (index >= table->count) {
            warp_report(warp, 1U << lane,
                        finding_new(FINDING_OUT_OF_BOUNDS, op->site->line, NULL,
                                    "jump to entry %" PRIu64 " of a table of %u", index,
                                    table->count));
            warp_halt(warp, SIM_ILLEGAL_ADDRESS);
            return;
        }
        targets[lane] = table->targets[index];
    }
    path_scatter(warp, targets, op->join);
    if (op->flags & OP_LOOPS)
        count_iteration(warp, op);
}

VECTOR_HANDLER(guarded)
{
    const Op *op = OP_OF(operands);
    LaneMask active = lanes->active;
    LaneMask holds = predicate_mask(lanes32(lanes, operands->at[op->count - 1]));
    LaneMask enabled = (op->flags & OP_GUARD_NEGATED ? ~holds : holds) & active;
    if (!enabled)
        return;
    warp_activate(WARP_OF(lanes), enabled);
    op->inner(lanes, operands);
    warp_activate(WARP_OF(lanes), active);
}

Handler guarded_handler(VectorLevel level)
{
    return guarded[level];
}
