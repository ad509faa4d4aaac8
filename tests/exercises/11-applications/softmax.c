#include "oracle.c"
#include "row_budgets.h"

typedef struct {
    const float *in;
    int cols;
} Problem;

static double share_at(size_t i, const void *data)
{
    const Problem *p = data;
    float row[p->cols];
    softmax(&p->in[i - i % p->cols], row, 1, p->cols);
    return row[i % p->cols];
}

SUITE("rows=3 cols=45", "rows=1 cols=1", "rows=6 cols=7", "rows=2 cols=70 large",
      "rows=2 cols=70 very_negative", "rows=5 cols=300 spikes", "rows=4 cols=200 scattered",
      "rows=2 cols=1025..1500", "rows=33..40 cols=256 budget",
      LARGE("rows=3 cols=100000 last_spike"), SAMPLED("rows=100000 cols=1000"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *out = OUTPUT(float, "out", rows, cols);

    double centre = case_has("large") ? 995 : case_has("very_negative") ? -995 : 0;
    double largest = case_has("scattered") ? 1000 : case_has("spikes") ? 200 : fabs(centre);
    fill_random(in, centre - 3, centre + 3);
    /* These overflow unless the maximum is that of the whole row. */
    if (case_has("spikes"))
        for (int row = 0; row < rows; row++)
            in[row * cols + cols - 1 - 61 * row] = 200;
    if (case_has("last_spike"))
        in[rows * cols - 1] = 200;

    if (case_has("scattered"))
        for (int i = 0; i < rows * cols; i++)
            in[i] += 995.0F * (float)(i % cols == 0 ? -1 : random_int(-1, 1));

    /* Roundings: the running sum and its rescaling, the exponent's argument, and a fast exp. */
    Problem problem = {in, cols};
    if (case_is_sampled())
        expect_each(out, share_at, &problem);
    else
        softmax(in, out, rows, cols);
    within(out, 1e-30, (4 * cols + 4 * largest + 64) * FLOAT_ROUNDING);
    CALL(in, out, rows, cols);

    if (case_has("budget"))
        rows_are_shared_by_lanes(counted(GLOBAL_LOAD_SECTORS), rows, cols);
}
