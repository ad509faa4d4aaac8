#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *x, *y;
} Problem;

static double updated_at(size_t i, const void *data)
{
    const Problem *p = data;
    float y = p->y[i];
    grid_stride(&p->x[i], &y, 1);
    return y;
}

SUITE("n=300 blocks=2 threads=64", "n=0 blocks=2 threads=32", "n=1 blocks=3 threads=64",
      "n=50 blocks=1 threads=1", "n=1000 blocks=7 threads=33", "n=512 blocks=2 threads=256",
      "n=8000..12000 blocks=3..5 threads=64..128/32 budget",
      SAMPLED("n=16777217 blocks=1024 threads=256"), SAMPLED(LONGEST " blocks=100000 threads=1024"))
{
    int n = case_size("n"), blocks = case_size("blocks"), threads = case_size("threads");
    float *x = INPUT(float, "x", n), *y = in_out(INPUT(float, "y", n));

    Problem problem = {x, y};
    if (case_is_sampled())
        expect_each(y, updated_at, &problem);
    else
        grid_stride(x, y, n);
    within(y, sum_tolerance(3, 3), 0);
    CALL(x, y, n, blocks, threads);

    if (n > 0)
        launched_once_as(blocks, threads);
    if (case_has("budget")) {
        const char *advice =
            "Start each thread at its global index, and step by the size of the grid.";
        Measure busy = {.value = 100 * busy_threads(), .what = "busy threads"};
        at_most(per_32(sectors_moved(), n), 24, advice);
        at_least(per(busy, blocks * threads, "100 launched"), 50, advice);
    }
}
