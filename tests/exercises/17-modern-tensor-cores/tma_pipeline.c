#include "basics.h"
#include "oracle.c"

SUITE("rows=150 cols=300 blocks=2", "rows=1 cols=4 blocks=1", "rows=3 cols=520 blocks=132",
      "rows=600..700 cols=8 blocks=3", "rows=256 cols=512 blocks=1 budget",
      LARGE("rows=1000..1100 cols=1500..1600/4 blocks=7"),
      SAMPLED("rows=100000 cols=10000 blocks=10000"),
      SAMPLED("rows=10000 cols=100000 blocks=10000"))
{
    int rows = case_size("rows"), cols = case_size("cols"), blocks = case_size("blocks");
    float *in = INPUT(float, "in", rows, cols), *out = OUTPUT(float, "out", rows, cols);

    Grid grid = {in, rows, cols};
    expect_each(out, laplacian_at, &grid);
    within(out, sum_tolerance(8, 8), 0);
    CALL(in, out, rows, cols, blocks);

    launched_once_within(blocks);
    if (case_has("budget")) {
        const char *advice = "Have the copy engine both load and store each box.";
        at_most(executed("ld.global|st.global|atom.global|red.global|cp.async.ca|cp.async.cg"), 0,
                advice);
        at_least(per(overlapped_bulk_bytes(), 4.0 * rows * cols, "byte of in"), 0.3,
                 "Start loading a later tile before you work on this one.");
        spread_beyond_a_warp();
    }
}
