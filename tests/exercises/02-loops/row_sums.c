#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *matrix;
    int cols;
} Problem;

static double sum_at(size_t i, const void *data)
{
    const Problem *p = data;
    float sum;
    double error;
    row_sums(&p->matrix[i * p->cols], &sum, &error, 1, p->cols);
    return sum;
}

SUITE("rows=40 cols=12", "rows=1 cols=1", "rows=5 cols=0", "rows=3 cols=1100", "rows=1100 cols=3",
      "rows=130..160 cols=300..340 budget", LARGE("rows=3 cols=100000 positive"),
      SAMPLED("rows=2000000 cols=500"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *matrix = INPUT(float, "matrix", rows, cols), *sums = OUTPUT(float, "sums", rows);

    if (case_has("positive")) /* or a long sum would be smaller than its tolerance */
        fill_random(matrix, 0, 1);

    Problem problem = {matrix, cols};
    if (case_is_sampled()) {
        expect_each(sums, sum_at, &problem);
        within(sums, sum_tolerance(cols, cols), 0);
    } else {
        row_sums(matrix, sums, tolerances(sums), rows, cols);
    }
    CALL(matrix, sums, rows, cols);

    if (case_has("budget")) {
        const char *advice = "Keep the total in a local variable, and store it once.";
        spread_over_threads(rows, "rows", 16, "Give each row a thread of its own.");
        at_most(per(counted(GLOBAL_STORES), rows * cols, "element"), 0.25, advice);
        at_most(per(counted(GLOBAL_ATOMICS), rows * cols, "element"), 0.25, advice);
    }
}
