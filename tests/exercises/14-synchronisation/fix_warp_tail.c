#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *in;
    int cols;
} Matrix;

static double sum_at(size_t row, const void *data)
{
    const Matrix *matrix = data;
    return row_sum(&matrix->in[row * matrix->cols], matrix->cols);
}

SUITE("rows=2 cols=200", "rows=1 cols=1", "rows=3 cols=33", "rows=3..9 cols=129..700",
      "rows=16 cols=128 budget", LARGE("rows=2 cols=100000"), SAMPLED("rows=1000000 cols=1000"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *sums = OUTPUT(float, "sums", rows);

    Matrix matrix = {in, cols};
    expect_each(sums, sum_at, &matrix);
    within(sums, sum_tolerance(cols, cols), 0);
    CALL(in, sums, rows, cols);

    if (case_has("budget")) {
        const char *additions = "add.f32|add.f64";
        const char *in_pairs = "Keep the tree: the lanes of the last warp add in pairs.";
        double warps = ceil(counted(BLOCK_THREADS).value / 32);
        Measure lanes = executed(additions);
        lanes.what = "lanes at work";
        at_most(per(counted(BARRIERS), rows * warps, "warp and row"), 5,
                "Only one warp is left in the tail. Use __syncwarp() or shuffles there.");
        at_most(per(executed("atom|red"), rows, "row"), 8, in_pairs);
        at_least(per(lanes, executed_by_warps(additions).value, "addition"), 8, in_pairs);
        at_least(per(counted(GRID_THREADS), rows, "row"), 8, "Keep a block for each row.");
    }
}
