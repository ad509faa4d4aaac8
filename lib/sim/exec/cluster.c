/* A shared address with bits above RANK_SHIFT is another block's: they hold one more than its rank.
 * So a kernel that makes such addresses has fewer slots for its own shared variables. */
#include "sim/exec/cluster.h"

#include "sim/exec/handlers.h"
#include "sim/exec/mbarrier.h"
#include "sim/exec/warp.h"

enum { RESULT, ADDRESS, RANK };

/* ---- Scheduling ---- */

void cluster_start(Block *leader, Worker *worker, uint64_t number)
{
    const SimLaunch *launch = worker->launch;
    SimDim shape = sim_cluster_shape(launch);
    SimDim grid = launch->grid;
    uint32_t size = (uint32_t)sim_dim_volume(shape);
    SimDim corner = {0};
    if (size > 1)
        corner =
            sim_dim_index((SimDim){grid.x / shape.x, grid.y / shape.y, grid.z / shape.z}, number);
    for (uint32_t rank = 0; rank < size; rank++) {
        Block *block = leader->members[rank];
        block->base.rank = rank;
        block->base.cluster_size = size;
        block->base.leader = &leader->base;
        if (size > 1) {
            SimDim within = sim_dim_index(shape, rank);
            uint64_t z = corner.z * shape.z + within.z;
            uint64_t y = z * grid.y + (uint64_t)corner.y * shape.y + within.y;
            number = y * grid.x + (uint64_t)corner.x * shape.x + within.x;
        }
        block_start(block, worker, number);
    }
}

static uint64_t phases_ended(const Block *leader)
{
    uint64_t count = 0;
    FOR_MEMBERS (member, leader)
        count += member->phases_ended + !member->live;
    return count;
}

static bool run_member(Block *block)
{
    if (!block->live || block->worker->ended)
        return true;
    bool had_its_turn = block_run(block);
    const Program *program = block->program;
    if (!block->live && program->order & (ORDER_REMOTE | ORDER_ASYNC_PROXY))
        warp_sync(block->warps[0], program->ops, SIM_SYNC_LEAVE, 0, 0);
    return had_its_turn;
}

bool cluster_run(Block *leader)
{
    uint32_t size = leader->base.cluster_size;
    if (size == 1)
        return run_member(leader);
    const SimSchedule *schedule = &leader->worker->run->schedule;
    for (;;) {
        uint64_t before = phases_ended(leader);
        bool had_their_turns = true;
        for (uint32_t i = 0; i < size; i++)
            had_their_turns &=
                run_member(leader->members[order_pick(schedule->order, schedule->seed, size, i)]);
        if (!had_their_turns || phases_ended(leader) == before)
            return had_their_turns;
    }
}

bool cluster_is_live(const Block *leader)
{
    FOR_MEMBERS (member, leader)
        if (member->live)
            return true;
    return false;
}

bool cluster_is_idle(const Block *leader)
{
    FOR_MEMBERS (member, leader)
        if (member->live && member->idle != member->runnable)
            return false;
    return true;
}

void cluster_report_hang(Block *leader, bool is_crowded)
{
    if (mbarrier_report_hang(leader))
        return;
    /* Those at the cluster's barrier only wait for whoever is really stuck. */
    Warp *stuck = NULL;
    FOR_MEMBERS (member, leader)
        FOR_LANES_IN (index, member->live & member->runnable)
            if (!stuck || (stuck->at_cluster_barrier && !member->warps[index]->at_cluster_barrier))
                stuck = member->warps[index];
    if (!stuck || !stuck->at_cluster_barrier) {
        (is_crowded ? progress_report_crowding : progress_report_endless)(stuck ? stuck
                                                                                : leader->warps[0]);
        return;
    }
    warp_report(stuck, stuck->at_cluster_barrier,
                finding_new(FINDING_BARRIER, stuck->awaited_in->site->line,
                            "Every thread of every block must reach cluster.sync(). Move it out of "
                            "the branch, and put only the work under the condition.",
                            "only some threads of the cluster reach this barrier"));
    warp_halt(stuck, SIM_HUNG);
}

/* ---- The cluster's barrier. Threads that have exited are not waited for. ---- */

static void end_phase_if_complete(Warp *warp, const Op *op)
{
    FOR_MEMBERS (member, warp->block)
        FOR_LANES_IN (index, member->live)
            if (member->warps[index]->alive & ~member->warps[index]->at_cluster_barrier)
                return;
    FOR_MEMBERS (member, warp->block)
        FOR_LANES_IN (index, member->live)
            member->warps[index]->at_cluster_barrier = 0;
    warp->block->phases_ended++;
    warp->worker->changes++;
    warp_sync(warp, op, SIM_SYNC_PHASE, warp->lanes.active, SIM_CLUSTER_BARRIER);
}

void run_cluster_arrive(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    warp->at_cluster_barrier |= lanes->active;
    warp->awaited_in = OP_OF(operands);
    warp_sync(warp, OP_OF(operands), SIM_SYNC_ARRIVE, lanes->active, SIM_CLUSTER_BARRIER);
    end_phase_if_complete(warp, OP_OF(operands));
}

void run_cluster_test(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    if (warp->at_cluster_barrier & lanes->active)
        end_phase_if_complete(warp, op);
    bool has_ended = !(warp->at_cluster_barrier & lanes->active);
    FOR_LANES_IN (lane, lanes->active)
        operand_set(warp, op, RESULT, lane, has_ended);
    if (has_ended)
        warp_sync(warp, op, SIM_SYNC_WAIT, lanes->active, SIM_CLUSTER_BARRIER);
    warp->saw_no_change |= !has_ended;
}

/* ---- Distributed shared memory ---- */

/* 0 for the block's own. */
static uint32_t rank_bits(const Block *block, uint32_t address)
{
    return block->program->order & ORDER_REMOTE ? (address & INT32_MAX) >> RANK_SHIFT : 0;
}

uint32_t cluster_address(const Block *block, uint32_t address, uint32_t rank)
{
    const uint32_t largest = INT32_MAX >> RANK_SHIFT;
    uint32_t bits = rank == block->base.rank ? 0 : MIN(rank, largest - 1) + 1;
    return bits << RANK_SHIFT | (address & (uint32_t)low_bits(RANK_SHIFT));
}

bool cluster_place(Warp *warp, uint64_t address, Place *place, uint64_t *base)
{
    const Block *block = warp->block;
    uint32_t bits =
        is_shared_address(address) ? rank_bits(block, (uint32_t)(address - SHARED_WINDOW)) : 0;
    uint64_t moved = (uint64_t)bits << RANK_SHIFT;
    if (!bits || bits > block->base.cluster_size || !place_near(warp, address - moved, place, base))
        return false;
    Block *owner = cluster_leader(block)->members[bits - 1];
    place->region = owner->shared + (place->region - block->shared);
    place->owner = owner == block ? NULL : owner;
    *base += moved;
    return true;
}

bool cluster_report_rank(Warp *warp, const Op *op, uint64_t address, uint32_t lane)
{
    uint32_t size = warp->block->base.cluster_size;
    if (!is_shared_address(address) ||
        rank_bits(warp->block, (uint32_t)(address - SHARED_WINDOW)) <= size)
        return false;
    warp_report(warp, 1U << lane,
                finding_new(FINDING_INVALID_POINTER, op->site->line,
                            "A rank counts within the cluster, from 0 to cluster.num_blocks() - 1. "
                            "Check too that the kernel is launched with clusters.",
                            "reaches for the shared memory of a block beyond the cluster's %u",
                            size));
    warp_halt(warp, SIM_ILLEGAL_ADDRESS);
    return true;
}

static uint64_t window_of(const Op *op)
{
    return op->space == PTX_SHARED ? 0 : SHARED_WINDOW;
}

void run_map_rank(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active) {
        uint64_t address = operand_get(warp, op, ADDRESS, lane) - window_of(op);
        uint32_t rank = (uint32_t)operand_get(warp, op, RANK, lane);
        operand_set(warp, op, RESULT, lane,
                    window_of(op) + cluster_address(warp->block, (uint32_t)address, rank));
    }
}

void run_rank_of(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active) {
        uint64_t address = operand_get(warp, op, ADDRESS, lane) - window_of(op);
        uint32_t bits = rank_bits(warp->block, (uint32_t)address);
        operand_set(warp, op, RESULT, lane, bits ? bits - 1 : warp->block->base.rank);
    }
}

void run_is_own_shared(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active) {
        uint64_t address = operand_get(warp, op, ADDRESS, lane);
        operand_set(warp, op, RESULT, lane,
                    is_shared_address(address) &&
                        !rank_bits(warp->block, (uint32_t)(address - SHARED_WINDOW)));
    }
}
