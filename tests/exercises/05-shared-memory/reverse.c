#include "basics.h"
#include "oracle.c"

typedef struct {
    const int *data;
    size_t cols;
} Problem;

static double mirrored_at(size_t i, const void *data)
{
    const Problem *p = data;
    size_t col = i % p->cols;
    return p->data[i - col + (p->cols - 1 - col)];
}

SUITE("rows=2 cols=70", "rows=3 cols=1", "rows=1 cols=2", "rows=40 cols=7", "rows=2 cols=1024",
      "rows=1 cols=1023", "rows=2 cols=33..64", "rows=5..9 cols=300..900 budget",
      SAMPLED("rows=1000000 cols=1024"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *data = in_out(INPUT(int, "data", rows, cols));

    Problem problem = {data, cols};
    if (case_is_sampled())
        expect_each(data, mirrored_at, &problem);
    else
        reverse(data, rows, cols);
    CALL(data, rows, cols);

    if (case_has("budget")) {
        comes_from_shared_memory(data, "Copy the row into a __shared__ array, and back from it.");
        spread_over_threads(rows * cols, "elements", 32, "Give each column a thread of its own.");
    }
}
