#include "judge/suite.h"
#include "oracle.c"

static double rectified_at(size_t i, const void *in)
{
    return rectified(((const float *)in)[i]);
}

static void few_threads(void)
{
    size_t count;
    const Operation *log = operations(&count);
    Measure threads = {.what = "threads in all launches"};
    for (const Operation *op = log; op < log + count; op++)
        if (op->kind == OP_LAUNCH)
            threads.value += (double)op->grid[0] * op->grid[1] * op->grid[2] * op->block[0] *
                             op->block[1] * op->block[2];
    at_most(threads, 40000, "Keep the grid as small as it was, and give a thread more loads.");
}

SUITE("n=1001", "n=1", "n=6", "n=4099", LARGE("n=300000..400000"), LARGE("n=4700000..4800000"),
      SAMPLED("n=100000003 timed"))
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);

    expect_each(out, rectified_at, in);
    CALL(in, out, n);

    if (case_has("timed"))
        time_at_most(800, "Let each thread load several elements before it stores the first.");
    few_threads();
}
