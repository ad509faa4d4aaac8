#include "basics.h"
#include "oracle.c"

#include <float.h>

typedef struct {
    const float *samples;
    size_t n;
} Problem;

static double ranked_at(size_t i, const void *data)
{
    const Problem *p = data;
    float samples[SAMPLES], top[KEEP];
    for (int s = 0; s < SAMPLES; s++)
        samples[s] = p->samples[s * p->n + i % p->n];
    register_pressure(samples, top, 1);
    return top[i / p->n];
}

SUITE("n=40", "n=1", "n=33 negative", "n=33 repeats", "n=200..300 budget", SAMPLED("n=10000000"))
{
    int n = case_size("n");
    float *samples = INPUT(float, "samples", SAMPLES, n), *top = OUTPUT(float, "top", KEEP, n);

    if (case_has("negative"))
        fill_random(samples, -FLT_MAX, -FLT_MAX / 2);
    if (case_has("repeats"))
        for (int i = 0; i < SAMPLES * n; i++)
            samples[i] = (float)random_int(1, 30);

    Problem problem = {samples, n};
    if (case_is_sampled())
        expect_each(top, ranked_at, &problem);
    else
        register_pressure(samples, top, n);
    CALL(samples, top, n);

    if (case_has("budget")) {
        const char *fewer = "Keep fewer values alive: only the best four so far matter.";
        at_most(counted(SPILL_BYTES), 0, fewer);
        at_most(counted(STACK_BYTES), 0,
                "Index arrays only with constants, or with the counters of loops that unroll.");
        at_most(counted(REGISTERS), 56, fewer);
        at_most(per(counted_in(GLOBAL_LOAD_BYTES, samples), SAMPLES * n, "sample"),
                2 * sizeof(float), "Find all four in one pass over the samples.");
        spread_beyond_a_warp();
    }
}
