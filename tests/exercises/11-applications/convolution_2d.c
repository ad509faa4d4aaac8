#include "basics.h"
#include "oracle.c"

SUITE("height=20 width=37", "height=1 width=1", "height=2 width=70", "height=35..45 width=5",
      "height=64 width=96 budget", SAMPLED("height=100000 width=10000"),
      SAMPLED("height=10000 width=100000"))
{
    int height = case_size("height"), width = case_size("width");
    float *image = INPUT(float, "image", height, width);
    float *filter = INPUT(float, "filter", SIDE, SIDE), *out = OUTPUT(float, "out", height, width);

    Convolution convolution = {image, filter, height, width};
    expect_each(out, convolved_at, &convolution);
    within(out, sum_tolerance(SIDE * SIDE, SIDE * SIDE), 0);
    host_may_read(sizeof(float) * SIDE * SIDE); /* the filter, on its way to constant memory */
    CALL(image, filter, out, height, width);

    if (case_has("budget")) {
        at_most(per(counted(GLOBAL_LOAD_BYTES), height * width, "output"), 12 * sizeof(float),
                "Read the pixels from a shared tile, and the weights from constant memory.");
        spread_over_threads(height * width, "outputs", 64, "Give each tile a block of its own.");
        Measure stored = counted_in(FRESH_SECTORS, out);
        stored.what = "sectors stored";
        at_most(per_32(stored, height * width), 24,
                "Let threadIdx.x run along a row of the image.");
    }
}
