#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *in;
    int steps;
} Problem;

static double heat_at(size_t i, const void *data)
{
    const Problem *p = data;
    float ring[CELLS];
    spread_heat(&p->in[i - i % CELLS], ring, 1, p->steps);
    return ring[i % CELLS];
}

SUITE("rings=1 steps=2", "rings=2 steps=0", "rings=1 steps=1", "rings=3..6 steps=20..30 budget",
      LARGE("rings=1 steps=1000"), SAMPLED("rings=1000000 steps=2"))
{
    int rings = case_size("rings"), steps = case_size("steps");
    float *in = INPUT(float, "in", rings, CELLS), *out = OUTPUT(float, "out", rings, CELLS);

    Problem problem = {in, steps};
    if (case_is_sampled())
        expect_each(out, heat_at, &problem);
    else
        spread_heat(in, out, rings, steps);
    within(out, steps * sum_tolerance(3, 1), 0); /* averaging never amplifies an error */
    CALL(in, out, rings, steps);

    if (case_has("budget")) {
        comes_from_shared_memory(out, "Keep the ring in the __shared__ array.");
        spread_over_threads(rings * CELLS, "cells", 4,
                            "Keep a thread for each cell, and order them with barriers.");
    }
}
