#include "basics.h"
#include "oracle.c"

typedef struct {
    const int *in;
    int cols;
} Problem;

static double sorted_at(size_t i, const void *data)
{
    const Problem *p = data;
    int row[p->cols];
    sort_rows(&p->in[i - i % p->cols], row, 1, p->cols);
    return row[i % p->cols];
}

SUITE("rows=1 cols=40", "rows=2 cols=1", "rows=5 cols=2", "rows=1 cols=128 descending",
      "rows=1 cols=33 descending", "rows=2 cols=20 extreme", "rows=3..5 cols=97..127 budget",
      SAMPLED("rows=1000000 cols=128"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *in = INPUT(int, "in", rows, cols), *out = OUTPUT(int, "out", rows, cols);
    if (case_has("descending")) /* needs every phase */
        for (int col = 1; col < cols; col++)
            in[col] = in[col - 1] - random_int(1, 9);

    if (case_has("extreme")) {
        fill_random(in, INT32_MIN, INT32_MAX);
        in[0] = INT32_MAX;
        in[cols - 1] = INT32_MIN;
    }
    Problem problem = {in, cols};
    if (case_is_sampled())
        expect_each(out, sorted_at, &problem);
    else
        sort_rows(in, out, rows, cols);
    CALL(in, out, rows, cols);

    if (case_has("budget")) {
        comes_from_shared_memory(out, "Sort the row in the __shared__ array.");
        spread_over_threads(rows * cols, "elements", 4,
                            "Keep a thread for each element, and order them with barriers.");
        at_most(counted(BARRIER_BYPASSES), 0,
                "Guard the work, not the barrier: take __syncthreads() out of the `if`.");
    }
}
