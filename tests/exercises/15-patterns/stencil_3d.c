#include "basics.h"
#include "oracle.c"

SUITE("depth=3 height=10 width=37", "depth=1 height=1 width=1", "depth=65..75 height=2 width=3",
      "depth=2 height=33..40 width=5", "depth=2 height=3 width=129..140",
      "depth=128 height=16 width=32 budget", SAMPLED("depth=2048 height=2048 width=238"),
      SAMPLED("depth=238 height=2047 width=2048"))
{
    int depth = case_size("depth"), height = case_size("height"), width = case_size("width");
    float *in = INPUT(float, "in", depth, height, width);
    float *out = OUTPUT(float, "out", depth, height, width);

    Volume volume = {in, depth, height, width};
    expect_each(out, next_value, &volume);
    within(out, sum_tolerance(7, 1), 0);
    CALL(in, out, depth, height, width);

    if (case_has("budget")) {
        double outputs = (double)depth * height * width;
        at_most(per(counted(GLOBAL_LOAD_BYTES), outputs, "output"), 2.5 * sizeof(float),
                "Take four neighbours from a shared plane, and keep the other two in registers.");
        at_most(per_32(counted(GLOBAL_STORE_SECTORS), outputs), 16, "Let threadIdx.x run along x.");
        spread_over_threads(outputs, "outputs", 96,
                            "Give each thread one column, and cut z into runs with blockIdx.z.");
    }
}
