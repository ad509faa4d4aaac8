#include "judge/suite.h"
#include "oracle.c"

typedef struct {
    const int *in;
    int cols;
} Problem;

static double total_at(size_t i, const void *data)
{
    const Problem *p = data;
    int row[p->cols];
    scan_block(&p->in[i - i % p->cols], row, 1, p->cols);
    return row[i % p->cols];
}

SUITE("rows=2 cols=45", "rows=1 cols=1", "rows=3 cols=8", "rows=2 cols=33 extreme",
      "rows=3 cols=513..1023", "rows=2 cols=1024 budget", SAMPLED("rows=1000000 cols=1024"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *in = INPUT(int, "in", rows, cols), *out = OUTPUT(int, "out", rows, cols);

    int largest = INT32_MAX / cols;
    if (case_has("extreme"))
        fill_random(in, -largest, largest);
    Problem problem = {in, cols};
    if (case_is_sampled())
        expect_each(out, total_at, &problem);
    else
        scan_block(in, out, rows, cols);
    CALL(in, out, rows, cols);

    if (case_has("budget"))
        at_most(counted(BUSIEST_WARP), 1500,
                "No thread should walk along the row. Double the distance at each step.");
}
