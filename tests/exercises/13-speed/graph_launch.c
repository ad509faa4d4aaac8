#include "judge/suite.h"
#include "oracle.c"

#include <string.h>

static void steps_are_the_given_ones(int steps)
{
    size_t count;
    const Operation *log = operations(&count);
    Measure given = {.what = "launches of the given kernels"};
    for (const Operation *op = log; op < log + count; op++)
        given.value += op->kind == OP_LAUNCH && (strcmp(op->kernel, "find_slopes") == 0 ||
                                                 strcmp(op->kernel, "follow_slopes") == 0);
    at_least(per(given, steps, "step"), 8,
             "Make every step with queue_step. Fusing would help too, but here the kernels are "
             "someone else's.");
}

/* Two small cases are long enough to fill a graph of many steps, so one that is kept goes stale. */
SUITE("n=100 steps=4", "n=1 steps=1", "n=5 steps=0", "n=257 steps=3", "n=20..30 steps=21..30",
      "n=40 steps=20", LARGE("n=10000 steps=37"), LARGE("n=512 steps=1000 timed"))
{
    int n = case_size("n"), steps = case_size("steps");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);
    float *scratch = SCRATCH(float, "scratch", 2 * n);

    graph_launch(in, out, n, steps);
    within(out, 1e-3, 0);
    CALL(in, out, scratch, n, steps);

    if (case_has("timed"))
        time_at_most(17000, "Record a few steps as a graph, once, and launch that many times.");
    if (steps > 0)
        steps_are_the_given_ones(steps);
}
