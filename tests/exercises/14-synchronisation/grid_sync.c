#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *in;
    size_t n;
} Ring;

static double after_one_step(size_t i, const void *data)
{
    const Ring *ring = data;
    return (ring->in[(i + ring->n - 1) % ring->n] + 2.0 * ring->in[i] +
            ring->in[(i + 1) % ring->n]) /
           4;
}

SUITE("n=1100 steps=3", "n=1 steps=2", "n=33 steps=1", "n=2049..2500 steps=4",
      "n=4000 steps=12 budget", LARGE("n=40 steps=1000"), LARGE("n=1100000 steps=2"),
      SAMPLED("n=10000000 steps=1"))
{
    int n = case_size("n"), steps = case_size("steps");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);
    float *spare = SCRATCH(float, "spare", n);

    Ring ring = {in, n};
    if (case_is_sampled())
        expect_each(out, after_one_step, &ring);
    else
        spread_heat(in, out, spare, n, steps);
    within(out, steps * sum_tolerance(4, 1), 0); /* averaging never amplifies an error */
    CALL(in, out, spare, n, steps);

    at_most(counted(LAUNCHES), 1, "Loop over the steps in the kernel, with grid.sync() between.");
    if (case_has("budget")) {
        const char *spread = "Launch as many blocks as the ring needs, up to what the GPU holds.";
        at_least(counted(GRID_BLOCKS), 2, spread);
        spread_over_threads(n, "cells", 32, spread);
        Measure loads = counted_in(GLOBAL_LOADS, in);
        loads.value += counted_in(GLOBAL_LOADS, out).value + counted_in(GLOBAL_LOADS, spare).value;
        loads.what = "loads of cells";
        at_most(per(loads, n * steps, "cell and step"), 6,
                "Work out each cell once in each step, from the step before.");
    }
}
