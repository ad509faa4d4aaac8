#include "basics.h"
#include "oracle.c"

static double relu_at(size_t i, const void *in)
{
    float result;
    relu((const float *)in + i, &result, 1);
    return result;
}

SUITE("n=202", "n=1", "n=3", "n=4", "n=1025", "n=4099", "n=9000..12000 budget",
      SAMPLED("n=16777217"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);

    if (case_is_sampled())
        expect_each(out, relu_at, in);
    else
        relu(in, out, n);
    CALL(in, out, n);

    if (case_has("budget")) {
        at_most(per(counted(GLOBAL_LOADS), n, "element"), 0.3,
                "Load four floats at once, through a pointer to float4.");
        at_most(per(counted(GLOBAL_STORES), n, "element"), 0.3,
                "Build the four results in a float4, and store it whole.");
        at_most(per_32(sectors_moved(), n), 12, "Give neighbouring threads neighbouring float4s.");
        spread_beyond_a_warp();
    }
}
