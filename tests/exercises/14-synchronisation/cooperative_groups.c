#include "basics.h"
#include "oracle.c"

enum { LARGEST = 1000, SPREAD = 577 }; /* of an element: SPREAD is its standard deviation */

typedef struct {
    const int *in;
    int cols;
} Matrix;

static double sum_at(size_t row, const void *data)
{
    const Matrix *matrix = data;
    return row_sum(&matrix->in[row * matrix->cols], matrix->cols);
}

static int limit_for(const int *in, int cols)
{
    if (case_has("none"))
        return LARGEST * cols;
    if (case_has("budget")) /* nine rows in ten are above this */
        return (int)(-1.28 * SPREAD * sqrt(cols));
    return case_has("all") ? -LARGEST * cols - 1 : row_sum(in, cols);
}

SUITE("rows=37 cols=20", "rows=1 cols=1 all", "rows=70 cols=3 none", "rows=130..200 cols=64",
      "rows=50..90 cols=9..63 all", "rows=9 cols=64 extreme", "rows=512 cols=24 budget",
      LARGE("rows=300001 cols=2"), SAMPLED("rows=10000000 cols=64 none"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *in = INPUT(int, "in", rows, cols), *sums = OUTPUT(int, "sums", rows);
    for (int i = 0; case_has("extreme") && i < rows * cols; i++)
        in[i] = i / cols % 2 ? LARGEST : -LARGEST;
    int *list = case_has("none") ? SCRATCH(int, "list", rows) : OUTPUT(int, "list", rows);
    int *count = OUTPUT(int, "count", 1), limit = limit_for(in, cols);

    Matrix matrix = {in, cols};
    if (case_is_sampled())
        expect_each(sums, sum_at, &matrix);
    else
        select_rows(in, sums, list, count, rows, cols, limit);
    if (!case_has("none")) {
        only_first(list, *count);
        any_order(list);
    }
    CALL(in, sums, list, count, rows, cols, limit);

    if (case_has("budget")) {
        const char *tiles = "Give each row a tile, whose members read neighbouring elements.";
        at_most(per(counted_in(GLOBAL_LOAD_SECTORS, in), rows * cols, "element"), 0.4, tiles);
        must_feed(sums, "shfl|redux", 1, "Join the members' sums with cg::reduce.");
        at_most(
            per(counted(GLOBAL_ATOMICS), *count, "listed row"), 0.75,
            "Put several rows in a warp, and let one thread claim room for all that are listed.");
        spread_over_threads(rows * cols, "elements", 64, tiles);
    }
}
