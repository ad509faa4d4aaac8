#include "11-applications/row_budgets.h"
#include "oracle.c"

typedef struct {
    const float *logits;
    const int *labels;
    int cols;
} Problem;

static double gradient_at(size_t i, const void *data)
{
    const Problem *p = data;
    size_t row = i / p->cols;
    float loss, gradients[p->cols];
    cross_entropy(&p->logits[row * p->cols], &p->labels[row], &loss, gradients, 1, p->cols);
    return gradients[i % p->cols];
}

/* Returns how far from 0 they reach. */
static double fill_logits(float *logits, int rows, int cols)
{
    double centre = case_has("large") ? 995 : case_has("very_negative") ? -995 : 0;
    fill_random(logits, centre - 3, centre + 3);
    /* Sure of the wrong answer: the label's probability is too small for a float. */
    for (int row = 0; case_has("spikes") && row < rows; row++)
        logits[row * cols + cols - 1 - 61 * row] = 200;
    for (int i = 0; case_has("scattered") && i < rows * cols; i++)
        logits[i] += 995.0F * (float)(i % cols == 0 ? -1 : random_int(-1, 1));
    return case_has("scattered") ? 1000 : case_has("spikes") ? 200 : fabs(centre) + 3;
}

SUITE("rows=3 cols=45", "rows=1 cols=1", "rows=9 cols=7", "rows=10 cols=50 padded",
      "rows=2 cols=70 large", "rows=2 cols=70 very_negative", "rows=5 cols=300 spikes",
      "rows=4 cols=200 scattered", "rows=4 cols=1025..1500 padded", "rows=4 cols=6000..6500 budget",
      LARGE("rows=3 cols=200000 spikes"), SAMPLED("rows=100000 cols=1000"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *logits = INPUT(float, "logits", rows, cols);
    int *labels = INPUT(int, "labels", rows);
    float *losses = OUTPUT(float, "losses", rows),
          *gradients = OUTPUT(float, "gradients", rows, cols);

    double largest = fill_logits(logits, rows, cols);
    fill_random(labels, 0, cols - 1);
    labels[0] = cols - 1;
    labels[rows - 1] = 0;
    for (int row = 1; case_has("padded") && row < rows; row += 3)
        labels[row] = IGNORED;

    /* A probability's relative error, as in softmax. It is an absolute one in its logarithm, and
     * also in the label's gradient, where 1 is taken off. */
    double error = (4 * cols + 8 * largest + 64) * FLOAT_ROUNDING;
    Problem problem = {logits, labels, cols};
    if (case_is_sampled()) {
        expect_each(gradients, gradient_at, &problem);
        only_first(losses, 0);
    } else {
        cross_entropy(logits, labels, losses, gradients, rows, cols);
        for (int row = 0; row < rows; row++) {
            if (labels[row] != IGNORED) {
                tolerances(losses)[row] = error;
                tolerances(gradients)[row * cols + labels[row]] = error;
            }
        }
    }
    within(gradients, 1e-30, error);
    CALL(logits, labels, losses, gradients, rows, cols);

    if (case_has("budget")) {
        at_most(
            per(counted_in(GLOBAL_LOAD_BYTES, logits), rows * cols, "logit"), 10,
            "Find the maximum and the sum in one pass, rescaling the sum as the maximum grows.");
        at_most(per(counted(GLOBAL_STORE_BYTES), rows * cols, "logit"), 6,
                "Store nothing of a row but its finished gradient.");
        rows_are_shared_by_lanes(counted_in(GLOBAL_LOAD_SECTORS, logits), rows, cols);
    }
}
