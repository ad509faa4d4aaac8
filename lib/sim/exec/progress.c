/* Tells waiting from working, and an endless loop from a long one. A warp never ends if all that
 * steers it repeats: its loop variables alone, or those and memory. Only such a proof, or one from
 * cycles.c, makes a hang, unless the caller has set a limit. */
#include "sim/bet/bet.h"
#include "sim/exec/warp.h"
#include "sim/native/native.h"

#include <time.h>

enum { INSTRUCTIONS_BETWEEN_CHECKS = 1 << 17, POLLS_PER_TURN = 64 };

/* A block that never has to wait would run whole before the next began, and never be seen half way
 * through a protocol. So in a shuffled order, a block may lose its turn at its first few flags. */
void progress_may_lag(Warp *warp)
{
    enum { CHANCES = 4, LAGGING_BLOCKS = 512 };
    const SimSchedule *schedule = &warp->worker->run->schedule;
    uint64_t block = warp->block->base.number;
    if (schedule->order != SIM_SHUFFLED || !warp->block->program->polls ||
        block >= LAGGING_BLOCKS || warp->chances_to_lag == CHANCES || warp->state != WARP_RUNNING)
        return;
    uint64_t who = hash_mix(schedule->seed, block * MAX_WARPS + warp->base.index);
    if (hash_mix(who, ++warp->chances_to_lag) >> 63) {
        warp->block->lags = true;
        warp->yielded_in = NULL;
        warp->state = WARP_YIELDED;
    }
}

void progress_note_poll(Warp *warp, const Op *op, const uint64_t addresses[LANES])
{
    uint64_t seen = hash_mix((uintptr_t)op, warp->lanes.active);
    FOR_LANES_IN (lane, warp->lanes.active)
        seen = hash_mix(seen, addresses[lane] ^ operand_get(warp, op, 0, lane) << 20);
    uint64_t *last = &warp->polls[op->site->index % REMEMBERED_POLLS];
    warp->saw_no_change |= *last == seen;
    *last = seen;
    /* Lanes that take a lock and give it back see changes all the time, and are waiting too. */
    warp->fuel -= ITERATIONS_PER_TURN / POLLS_PER_TURN;
}

static uint64_t control_state(Warp *warp, const Op *loop)
{
    const ValueList *list = loop->data;
    uint64_t hash = hash_mix((uintptr_t)warp->pc, warp->lanes.active);
    for (uint32_t i = 0; i < list->count; i++) {
        const Value *value = program_value(warp->block->program, list->ids[i]);
        uint64_t width = value->source ? low_bits(ptx_type_bits(value->source->type)) : UINT64_MAX;
        FOR_LANES_IN (lane, warp->lanes.active)
            hash = hash_mix(hash, register_get(warp, value->at, value->wide, lane) & width);
    }
    return hash;
}

static SourceLine busy_line(const Warp *warp)
{
    const Program *program = warp->block->program;
    const Op *at = warp->widest_loop ? warp->widest_loop : warp->pc;
    /* A jump back has the line of the loop's last statement, and its test has the loop's own. */
    for (const Op *op = at == warp->widest_loop && at->kind == OP_JUMP ? at->target : at; op < at;
         op++)
        if (op->kind == OP_BRANCH && op->target > at)
            return op->site->line;
    return MIN(at, program->ops + program->op_count - 1)->site->line;
}

static void report_hang(Warp *warp, bool is_timeout, const char *message, const char *fix)
{
    Finding *finding = finding_new(FINDING_HANG, busy_line(warp), fix, "%s", message);
    finding->is_timeout = is_timeout;
    warp_report(warp, warp->lanes.active, finding);
    warp_halt(warp, SIM_HUNG);
}

static const char loop_fix[] =
    "Check that every pass moves the loop towards its end: a step of zero, a counter that wraps, "
    "or != where < was meant.";

void progress_report_endless(Warp *warp)
{
    bool waits = warp->widest_loop && !(warp->widest_loop->flags & OP_LOOPS_BLIND);
    report_hang(warp, false, "this loop never ends",
                waits ? "It makes no progress, and no running thread changes what it reads. Check "
                        "its step, or who should set the value that it waits for."
                      : loop_fix);
}

void progress_report_crowding(Warp *warp)
{
    const SimRun *run = warp->worker->run;
    g_autofree char *message =
        g_strdup_printf("this loop never ends: only %u of the %" PRIu64
                        " blocks fit on the GPU at once, and all of those are waiting",
                        run->resident_limit, run->launch.block_count);
    report_hang(warp, false, message,
                "A block must not wait for one that may not have started. Split the kernel in two "
                "here, or use grid.sync() in a cooperative launch of no more blocks than "
                "cudaOccupancyMaxActiveBlocksPerMultiprocessor allows.");
}

/* Finds a repeat of any period, by Brent's method. */
static bool has_come_round(Warp *warp, uint64_t state)
{
    bool repeats = state == warp->earlier_state;
    warp->turns++;
    if (!(warp->turns & (warp->turns - 1)))
        warp->earlier_state = state;
    return repeats;
}

void progress_check_turn(Warp *warp)
{
    const Op *loop = warp->widest_loop;
    OpFlags flags = loop && loop == warp->yielded_in && !paths_ready(warp) ? loop->flags : 0;
    bool blind = flags & OP_LOOPS_BLIND;
    bool quiet = warp->idle_changes == warp->worker->changes;
    uint64_t state = 0;
    if (!warp->calls && (blind || quiet))
        state = flags & (OP_LOOPS_BLIND | OP_LOOPS_BY_MEMORY) ? control_state(warp, loop)
                                                              : warp_state_hash(warp);
    bool repeats = state && state == warp->idle_state;
    warp->idle_state = state;
    warp->idle_changes = warp->worker->changes;
    warp->block->idle &= ~(1U << warp->base.index);
    if (!blind)
        warp->earlier_state = warp->turns = 0;
    if (blind && state && (repeats || has_come_round(warp, state)))
        progress_report_endless(warp);
    else if (repeats)
        warp->block->idle |= 1U << warp->base.index;
}

double thread_cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_check_limits(Warp *warp)
{
    Worker *worker = warp->worker;
    Sim *sim = worker->sim;
    const SimOptions *options = &sim->options;
    worker->next_limit_check = worker->executed + INSTRUCTIONS_BETWEEN_CHECKS;
    native_review(worker);
    if (worker->screen)
        screen_review(worker->screen);
    if (worker->bet && g_atomic_int_get(&worker->bet->is_lost)) {
        warp_halt(warp, SIM_CANCELLED);
        return;
    }
    if (worker->is_calling_thread)
        sim->progress =
            (SimProgress){worker->launch->kernel, busy_line(warp), worker->fraction_started};
    if (options->cancelled && worker->is_calling_thread && options->cancelled(options->data)) {
        warp_halt(warp, SIM_CANCELLED);
        return;
    }
    g_autofree char *limit = NULL;
    if (options->instruction_budget &&
        sim->budget_used + worker->executed > options->instruction_budget)
        limit = g_strdup_printf("%" PRIu64 " warp instructions", options->instruction_budget);
    else if (options->cpu_seconds > 0 &&
             sim->cpu_used + thread_cpu_seconds() - worker->started > options->cpu_seconds)
        limit = g_strdup_printf("%g seconds", options->cpu_seconds);
    if (!limit)
        return;
    g_autofree char *message = g_strdup_printf(
        "%s is still running after %s", warp->widest_loop ? "this loop" : "the kernel", limit);
    report_hang(warp, true, message,
                warp->widest_loop ? loop_fix
                                  : "Check the size of the grid, and the number of launches.");
}
