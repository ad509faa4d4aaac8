#include "oracle.c"
#include "row_budgets.h"

typedef struct {
    const float *in, *gain, *bias;
    int cols;
} Problem;

static double normalized_at(size_t i, const void *data)
{
    const Problem *p = data;
    double scale;
    float row[p->cols];
    layer_norm(&p->in[i - i % p->cols], p->gain, p->bias, row, &scale, 1, p->cols);
    return row[i % p->cols];
}

SUITE("rows=3 cols=45", "rows=1 cols=1", "rows=6 cols=7", "rows=4 cols=40 far_from_zero",
      "rows=3 cols=100 far_below_zero", "rows=2 cols=40 nearly_constant", "rows=2 cols=32 constant",
      "rows=2 cols=1025..1500", "rows=33..40 cols=256 budget", LARGE("rows=2 cols=100000 rising"),
      SAMPLED("rows=100000 cols=1000"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *out = OUTPUT(float, "out", rows, cols);
    float *gain = INPUT(float, "gain", cols), *bias = INPUT(float, "bias", cols);

    double spread = case_has("constant") ? 0 : case_has("nearly_constant") ? 0.004 : 1;
    double centre = case_has("far_from_zero")    ? 4096
                    : case_has("far_below_zero") ? -3000
                    : case_has("constant")       ? 3
                                                 : spread / 2;
    fill_random(in, centre - spread, centre + spread);

    for (int i = 0; case_has("rising") && i < rows * cols; i++) /* no part is like the whole */
        in[i] *= (float)(i % cols) / (float)cols;

    /* The mean's error is scaled as the row is: by about 1.7, in a sampled case. */
    double of_mean = sum_tolerance(cols + 4, fabs(centre) + spread);
    double of_variance = sum_tolerance(cols + 16, 4);
    Problem problem = {in, gain, bias, cols};
    if (case_is_sampled()) {
        expect_each(out, normalized_at, &problem);
        within(out, 2 * of_mean + of_variance, 0);
    } else {
        double scales[rows], *allowed = tolerances(out);
        layer_norm(in, gain, bias, out, scales, rows, cols);
        for (int i = 0; i < rows * cols; i++)
            allowed[i] = of_mean * scales[i / cols];
        within(out, of_variance, 0);
    }
    CALL(in, gain, bias, out, rows, cols);

    if (case_has("budget")) {
        at_most(counted(LAUNCHES), 1, "Find the mean, the variance and the outputs in one kernel.");
        rows_are_shared_by_lanes(counted_in(GLOBAL_LOAD_SECTORS, in), rows, cols);
    }
}
