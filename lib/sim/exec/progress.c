/* Tells waiting from working, and an endless loop from a long one. A warp never ends if all that
 * steers it repeats: its loop variables, or its whole state while no memory changes. That is
 * reported at once; any other hang runs into the instruction budget. */
#include "sim/bet/bet.h"
#include "sim/exec/warp.h"
#include "sim/native/native.h"

#include <time.h>

enum { INSTRUCTIONS_BETWEEN_CHECKS = 1 << 17 };

void progress_note_poll(Warp *warp, const Op *op, const uint64_t addresses[LANES])
{
    uint64_t seen = hash_mix((uintptr_t)op, warp->lanes.active);
    FOR_LANES_IN (lane, warp->lanes.active)
        seen = hash_mix(seen, addresses[lane] ^ operand_get(warp, op, 0, lane) << 20);
    uint64_t *last = &warp->polls[op->site->index % REMEMBERED_POLLS];
    warp->saw_no_change |= *last == seen;
    *last = seen;
}

static uint64_t warp_state(const Warp *warp)
{
    uint64_t hash = hash_mix((uintptr_t)warp->pc, warp->lanes.active);
    for (uint32_t i = 0; i < warp->path_count; i++)
        hash = hash_mix(hash_mix(hash, (uintptr_t)warp->paths[i].pc), warp->paths[i].lanes);
    const uint64_t *words = (const uint64_t *)&warp->lanes;
    for (size_t i = 0; i < warp->block->program->register_bytes / sizeof *words; i++)
        hash = hash_mix(hash, words[i]);
    return hash;
}

static uint64_t control_state(Warp *warp, const Op *loop)
{
    const ValueList *list = loop->data;
    uint64_t hash = hash_mix((uintptr_t)warp->pc, warp->lanes.active);
    for (uint32_t i = 0; i < list->count; i++) {
        const Value *value = program_value(warp->block->program, list->ids[i]);
        FOR_LANES_IN (lane, warp->lanes.active)
            hash = hash_mix(hash, register_get(warp, value->at, value->wide, lane));
    }
    return hash;
}

static SourceLine busy_line(const Warp *warp)
{
    const Program *program = warp->block->program;
    const Op *at = warp->widest_loop ? warp->widest_loop : warp->pc;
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

void progress_check_turn(Warp *warp)
{
    const Op *loop = warp->widest_loop;
    bool blind =
        loop && loop->flags & OP_LOOPS_BLIND && loop == warp->yielded_in && !warp->path_count;
    bool quiet = warp->idle_changes == warp->worker->changes;
    uint64_t state = warp->calls ? 0
                     : blind     ? control_state(warp, loop)
                     : quiet     ? warp_state(warp)
                                 : 0;
    bool repeats = state && state == warp->idle_state;
    warp->idle_state = state;
    warp->idle_changes = warp->worker->changes;
    warp->block->idle &= ~(1U << warp->base.index);
    if (repeats && blind)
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
