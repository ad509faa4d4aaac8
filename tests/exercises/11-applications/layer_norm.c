#include "oracle.c"
#include "row_budgets.h"

SUITE("rows=3 cols=45", "rows=1 cols=1", "rows=6 cols=7", "rows=4 cols=40 far_from_zero",
      "rows=2 cols=40 nearly_constant", "rows=2 cols=1025..1500", "rows=33..40 cols=256 budget")
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *out = OUTPUT(float, "out", rows, cols);
    float *gain = INPUT(float, "gain", cols), *bias = INPUT(float, "bias", cols);

    double spread = case_has("nearly_constant") ? 0.004 : 1;
    double centre = case_has("far_from_zero") ? 4096 : spread / 2;
    fill_random(in, centre - spread, centre + spread);

    /* The error of the mean, scaled as the row is, and then that of the variance. */
    double scales[rows], *allowed = tolerances(out);
    layer_norm(in, gain, bias, out, scales, rows, cols);
    for (int i = 0; i < rows * cols; i++)
        allowed[i] = sum_tolerance(cols + 4, centre + spread) * scales[i / cols];
    within(out, sum_tolerance(cols + 16, 4), 0);
    CALL(in, gain, bias, out, rows, cols);

    if (case_has("budget")) {
        at_most(counted(LAUNCHES), 1, "Find the mean, the variance and the outputs in one kernel.");
        rows_are_shared_by_lanes(counted_in(GLOBAL_LOAD_SECTORS, in), rows, cols);
    }
}
