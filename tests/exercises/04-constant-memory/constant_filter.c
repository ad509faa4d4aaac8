#include "basics.h"
#include "oracle.c"

SUITE("radius=1 n=100", "radius=0 n=1", "radius=15 n=7", "radius=15 n=257",
      "radius=1 n=16400..17000", "radius=6..12 n=2000..3000 budget")
{
    int radius = case_size("radius"), n = case_size("n"), taps = 2 * radius + 1;
    float *weights = on_host(INPUT(float, "weights", taps));
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);

    constant_filter(weights, in, out, tolerances(out), radius, n);
    CALL(weights, in, out, radius, n);

    if (case_has("budget")) {
        const char *advice = "Read the weights from a __constant__ array.";
        at_most(per(TABLE_BYTES(in, out), n, "output"), 0, advice);
        comes_from_constant_memory(out, advice);
    }
}
