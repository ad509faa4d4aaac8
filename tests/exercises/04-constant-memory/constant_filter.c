#include "basics.h"
#include "oracle.c"
#include "sizes.h"

typedef struct {
    const float *weights, *in;
    int radius, n;
} Problem;

static double filtered_at(size_t i, const void *data)
{
    const Problem *p = data;
    Window window = window_at(i, p->radius, p->n);
    float out[window.count];
    double error[window.count];
    constant_filter(p->weights, &p->in[window.first], out, error, p->radius, window.count);
    return out[i - window.first];
}

SUITE("radius=1 n=100", "radius=0 n=1", "radius=15 n=7", "radius=15 n=257",
      "radius=1 n=16400..17000", "radius=6..12 n=2000..3000 budget", SAMPLED("radius=2 " LONGEST))
{
    int radius = case_size("radius"), n = case_size("n"), taps = 2 * radius + 1;
    float *weights = on_host(INPUT(float, "weights", taps));
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);

    Problem problem = {weights, in, radius, n};
    if (case_is_sampled()) {
        expect_each(out, filtered_at, &problem);
        within(out, sum_tolerance(taps, taps), 0);
    } else {
        constant_filter(weights, in, out, tolerances(out), radius, n);
    }
    CALL(weights, in, out, radius, n);

    if (case_has("budget")) {
        const char *advice = "Read the weights from a __constant__ array.";
        at_most(per(TABLE_BYTES(in, out), n, "output"), 0, advice);
        comes_from_constant_memory(out, advice);
        spread_beyond_a_warp();
    }
}
