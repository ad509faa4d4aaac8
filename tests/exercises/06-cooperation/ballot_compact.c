#include "judge/suite.h"
#include "oracle.c"

typedef struct {
    const int *in, *out;
    int cols;
} Problem;

static double kept_at(size_t i, const void *data)
{
    const Problem *p = data;
    size_t col = i % p->cols;
    int row[p->cols], count;
    ballot_compact(&p->in[i - col], row, &count, 1, p->cols);
    return col < (size_t)count ? row[col] : p->out[i];
}

static double count_at(size_t i, const void *data)
{
    const Problem *p = data;
    int row[p->cols], count;
    ballot_compact(&p->in[i * p->cols], row, &count, 1, p->cols);
    return count;
}

SUITE("rows=3 cols=45", "rows=1 cols=1", "rows=4 cols=32", "rows=5 cols=7 extreme",
      "rows=2 cols=70 none_and_all", "rows=9..14 cols=200..300 budget", LARGE("rows=2 cols=100000"),
      SAMPLED("rows=2000000 cols=500"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *in = INPUT(int, "in", rows, cols), *out = in_out(INPUT(int, "out", rows, cols));
    int *counts = OUTPUT(int, "counts", rows);

    fill_random(in, -20, 20);
    if (case_has("extreme"))
        fill_random(in, INT32_MIN, INT32_MAX);
    if (case_has("none_and_all"))
        for (int col = 0; col < cols; col++) {
            in[col] = -col;
            in[cols + col] = col + 1;
        }

    Problem problem = {in, out, cols};
    if (case_is_sampled()) {
        expect_each(out, kept_at, &problem);
        expect_each(counts, count_at, &problem);
    } else {
        ballot_compact(in, out, counts, rows, cols);
    }
    CALL(in, out, counts, rows, cols);

    /* About half of out is written. */
    if (case_has("budget"))
        must_feed(out, "vote.ballot", 0.3,
                  "Find each value's place by counting bits in the result of __ballot_sync.");
}
