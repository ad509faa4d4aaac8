#include "11-applications/row_budgets.h"
#include "oracle.c"

typedef struct {
    const Bfloat *in, *gain;
    int cols;
} Problem;

static double normalized_at(size_t i, const void *data)
{
    const Problem *p = data;
    size_t col = i % p->cols;
    return unrounded(p->in[i], row_scale(&p->in[i - col], p->cols), p->gain[col]);
}

/* Nothing, unless the error of the floats could tip the value over to another Bfloat. */
static double rounding_doubt(double exact, double error)
{
    double nearest = bfloat_value(bfloat_nearest(exact));
    return fmax(fabs(bfloat_value(bfloat_nearest(exact * (1 + error))) - nearest),
                fabs(bfloat_value(bfloat_nearest(exact * (1 - error))) - nearest));
}

SUITE("rows=3 cols=46", "rows=1 cols=1", "rows=6 cols=7", "rows=9 cols=101", "rows=4 cols=40 huge",
      "rows=4 cols=36 tiny", "rows=2 cols=32 zeros", "rows=3 cols=1025..1500",
      "rows=33..40 cols=512 budget", LARGE("rows=2 cols=100000 rising"),
      LARGE("rows=3 cols=20001..40000 rising"), SAMPLED("rows=100000 cols=1000"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    Bfloat *in = INPUT(Bfloat, "in", rows, cols), *gain = INPUT(Bfloat, "gain", cols);
    Bfloat *out = OUTPUT(Bfloat, "out", rows, cols);

    double size = case_has("huge") ? 1e9 : case_has("tiny") ? 0.004 : case_has("zeros") ? 0 : 2;
    fill_random(in, -size / 2, size); /* the mean is not 0, and must not be taken off */
    for (int i = 0; case_has("rising") && i < rows * cols; i++) /* no part is like the whole */
        in[i] = bfloat_nearest(bfloat_value(in[i]) * (i % cols) / cols);

    Problem problem = {in, gain, cols};
    if (case_is_sampled()) {
        expect_each(out, normalized_at, &problem);
        within(out, 0, 2 * BFLOAT_ROUNDING); /* a neighbour of the right value */
    } else {
        /* The root halves the sum's error. The rest is a fast rsqrt, and a few products. */
        double error = sum_tolerance(cols, 1) / 2 + 16 * FLOAT_ROUNDING, *allowed = tolerances(out);
        for (int first = 0; first < rows * cols; first += cols) {
            double scale = row_scale(&in[first], cols);
            for (int col = 0; col < cols; col++) {
                double exact = unrounded(in[first + col], scale, gain[col]);
                out[first + col] = bfloat_nearest(exact);
                allowed[first + col] = rounding_doubt(exact, error);
            }
        }
    }
    CALL(in, gain, out, rows, cols);

    if (case_has("budget")) {
        at_most(counted(LAUNCHES), 1, "Sum the squares and scale the row in one kernel.");
        rows_are_shared_by_lanes(counted_in(GLOBAL_LOAD_SECTORS, in), rows, cols);
    }
}
