/* Runs warps through compiled code, and interprets whatever lies between its stretches. */
#include "sim/exec/survey.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"
#include "sim/native/native.h"

typedef struct {
    NativeIo io; /* first */
    Worker *worker;
    const Op *ops;
    const uint32_t *starting_at;
    Warp *last;
} Runner;

ALWAYS_INLINE void step(Warp *warp, const Op *op)
{
    warp->pc = op + 1;
    if (G_UNLIKELY(warp->tainted))
        undefined_step(warp, op);
    else
        op->run(&warp->lanes, &op->operands);
}

void native_profile(Warp *warp)
{
    Worker *worker = warp->worker;
    while (warp->state == WARP_RUNNING) {
        profile_note(&worker->profiles[warp->pc - worker->program->ops], warp, warp->pc);
        worker->executed++;
        step(warp, warp->pc);
    }
}

ALWAYS_INLINE Lanes *run_to_stretch(Runner *runner, Warp *warp)
{
    runner->io.steady = NO_STRETCH;
    for (;;) {
        if (warp->state > WARP_CHANGED_MODE) {
            runner->last = warp;
            if (!(warp = warp_hand_on(warp)))
                return NULL;
        }
        const Op *op = warp->pc;
        runner->io.stretch = runner->starting_at[op - runner->ops];
        if (runner->io.stretch != NO_STRETCH)
            return &warp->lanes;
        runner->worker->executed++;
        step(warp, op);
    }
}

ALWAYS_INLINE void count(const Runner *runner, uint32_t ran)
{
    runner->worker->executed += ran;
    runner->worker->ran_compiled += ran;
}

/* Compiled code takes no surveys, so those that the interpreter finds are from an earlier pass. */
static void forget_surveys(Lanes *lanes, const Program *program)
{
    for (uint32_t i = 0; i < PASSING_SURVEYS && program->passing_surveys[i]; i++)
        survey_at(lanes, program->passing_surveys[i])->room = 0;
}

/* The operation in hand counts as compiled too: another plan would leave it as it is. */
static Lanes *interpret(Lanes *lanes, NativeIo *io, uint32_t ran, uint32_t op)
{
    Runner *runner = (Runner *)io;
    Warp *warp = WARP_OF(lanes);
    forget_surveys(lanes, runner->worker->program);
    /* A store may have ended the launch. */
    if (warp->state <= WARP_CHANGED_MODE) {
        count(runner, ran + 1);
        step(warp, runner->ops + op);
    }
    return run_to_stretch(runner, warp);
}

static Lanes *branch(Lanes *lanes, NativeIo *io, uint32_t ran, uint32_t op, LaneMask taken)
{
    Runner *runner = (Runner *)io;
    Warp *warp = WARP_OF(lanes);
    count(runner, ran + 1);
    warp->pc = runner->ops + op + 1;
    path_branch(warp, runner->ops + op, taken);
    return run_to_stretch(runner, warp);
}

static bool admits_taints(Lanes *lanes, uint32_t number)
{
    const Warp *warp = WARP_OF(lanes);
    return stretch_admits_taints(warp, warp->worker->code->stretches->pdata[number]);
}

static void follow_taints(Lanes *lanes, NativeIo *io, uint32_t number)
{
    Warp *warp = WARP_OF(lanes);
    bool changes = stretch_follow_taints(warp, warp->worker->code->stretches->pdata[number]);
    io->steady = changes ? NO_STRETCH : number;
}

Warp *native_run(Warp *warp)
{
    Worker *worker = warp->worker;
    Block *block = warp->block;
    const NativeCode *code = worker->code;
    if (block->windows_for != code) {
        g_aligned_free(block->windows);
        block->windows = windows_new(code);
        block->windows_for = code;
    }
    Runner runner = {.io = {.windows = block->windows,
                            .ops = (const char *)worker->program->ops,
                            .changes = &worker->changes,
                            .interpret = interpret,
                            .branch = branch,
                            .locate = window_locate,
                            .overhangs = window_overhangs,
                            .is_plain = window_is_plain,
                            .admits_taints = admits_taints,
                            .follow_taints = follow_taints},
                     .worker = worker,
                     .ops = worker->program->ops,
                     .starting_at = code->starting_at};
    for (Lanes *lanes = run_to_stretch(&runner, warp); lanes; runner.io.ran = 0) {
        lanes = code->parts[runner.io.stretch](lanes, &runner.io);
        count(&runner, runner.io.ran);
    }
    return runner.last;
}
