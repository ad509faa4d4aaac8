/* How the parts of the executor move a warp along. */
#ifndef WARPSCHOOL_SIM_EXEC_WARP_H
#define WARPSCHOOL_SIM_EXEC_WARP_H

#include "sim/exec/machine.h"
#include "sim/isa/isa.h"

/* ---- paths.c ---- */

/* Sets the running path aside, and finds another. */
void path_wait(Warp *warp, PathState state);

/* Sends each active lane to its own target; they meet again at join, which may be NULL. */
void path_scatter(Warp *warp, const Op *const targets[LANES], const Op *join);

/* These lanes, which are waiting, can go on. */
void paths_wake(Warp *warp, LaneMask lanes);

/* Takes a plain branch, with these of the active lanes. */
void path_branch(Warp *warp, const Op *op, LaneMask taken);

/* How many paths, besides the running one, could run. */
uint32_t paths_ready(const Warp *warp);

/* Recursion can go on for as long as a loop can. */
void path_count_call(Warp *warp);

/* ---- barrier.c ---- */

/* Every live lane is at a barrier, and one path is running. */
void barrier_warp_arrived(Warp *warp);
void barrier_warp_exited(Warp *warp);
void barrier_report_deadlock(Warp *warp);

/* ---- flow.c ---- */

void warp_announce_flow(const Warp *warp, SimFlow flow);

/* ---- exchange.c ---- */

/* Completes what can be. With force, what never can be is reported and completed anyway. */
bool exchanges_complete(Warp *warp, bool force);

/* ---- atomic.c ---- */

IsaUpdates atomic_updates(Warp *warp, const Op *op, const Place *place);
bool atomic_apply(const IsaAtomic *meaning, IsaUpdates updates,
                  const MaskOrder *order); /* as IsaAtomic.all */

/* ---- calls.c ---- */

uint32_t calls_depth(const Warp *warp, uint32_t lane);
void calls_free(Warp *warp);

/* ---- specials.c ---- */

void special_start_clock(Warp *warp);
void special_fill(Warp *warp, const Value *value);
uint32_t special_of_block(const Block *block, const Value *value);

/* ---- progress.c ---- */

/* A polling operation has run: notes whether it read what it read the last time. */
void progress_may_lag(Warp *warp);
void progress_note_poll(Warp *warp, const Op *op, const uint64_t addresses[LANES]);

/* After a turn that ended in a loop: halts a warp that provably never ends, or marks it idle. */
void progress_check_turn(Warp *warp);
void progress_check_limits(Warp *warp);
void progress_report_endless(Warp *warp);

/* The warp waits for ever, while some of its grid's blocks have found no room to start. */
void progress_report_crowding(Warp *warp);

/* ---- cycles.c ---- */

uint64_t warp_state_hash(const Warp *warp);

/* Between turns, from block->next_cycle_check on: halts a block that has come back to an earlier
 * state, memory and all. */
void cycles_check_block(Block *block);
void cycles_start_block(Block *block);

/* ---- step.c ---- */

typedef struct {
    SimStep step;
    const Op *op;
} StepRecord;

/* Before the operation runs. */
StepRecord step_record(Warp *warp, const Op *op);

/* ---- block.c ---- */

Block *block_new(Worker *worker);
void block_destroy(Block *block);
bool block_fits(const Block *block, const Worker *worker);
void block_start(Block *block, Worker *worker, uint64_t number);

/* Until it has finished, the launch has ended, or it can only wait for other blocks. False if the
 * slice ran out first. */
bool block_run(Block *block);

/* Memory has been freed since it last ran. */
void block_forget_addresses(Block *block);

static inline Warp *block_next_warp(Block *block)
{
    uint32_t position = first_lane(block->round);
    block->round &= block->round - 1;
    return block->warps[block->warp_order ? block->warp_order->member[position] : position];
}

static inline void block_note_progress(Block *block)
{
    block->idle = 0;
    block->only_waiting = false;
}

static inline void warp_begin_turn(Warp *warp)
{
    /* A loop with a barrier in it takes several turns to go round. */
    if (warp->state != WARP_BLOCKED) {
        warp->fuel = ITERATIONS_PER_TURN;
        warp->widest_loop = NULL;
    }
    warp->state = WARP_RUNNING;
}

/* After a warp's turn: begins the next one's, unless block_run has something to do in between. */
static inline Warp *warp_hand_on(const Warp *warp)
{
    Block *block = warp->block;
    const Worker *worker = warp->worker;
    if (warp->state != WARP_BLOCKED || !block->round || worker->ended ||
        worker->executed >= worker->next_limit_check)
        return NULL;
    block_note_progress(block);
    Warp *next = block_next_warp(block);
    warp_begin_turn(next);
    return next;
}

/* ---- grid.c ---- */

/* The blocks from one position in the launch's order to another. */
Grid *grid_new(Worker *worker, uint64_t first, uint64_t end);
void grid_free(Grid *grid);
SimRunState grid_resume(Grid *grid);
void grid_start_no_more(Grid *grid);
void grid_forget_addresses(Grid *grid);
void grid_report_hang(Grid *grid); /* Gives a grid that has finished further positions to run. */
void grid_extend(Grid *grid, uint64_t first, uint64_t end);

uint32_t grid_resident_limit(const SimLaunch *launch);

/* ---- launch.c ---- */

void driver_objects_new(Sim *sim);
void driver_objects_free(Sim *sim);
Object *take_workspace(Sim *sim); /* for the barrier of a cooperative launch */
void run_free(SimRun *run);

#endif
