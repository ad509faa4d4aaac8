#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *in;
    int cols;
} Problem;

static double share_at(size_t i, const void *data)
{
    const Problem *p = data;
    float row[p->cols];
    normalize_rows(&p->in[i - i % p->cols], row, 1, p->cols);
    return row[i % p->cols];
}

SUITE("rows=40 cols=3", "rows=1 cols=1", "rows=129 cols=16", "rows=7 cols=2..15",
      "rows=300..400 cols=9..15 budget", SAMPLED("rows=50000000 cols=16"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *out = OUTPUT(float, "out", rows, cols);
    fill_random(in, 0.5, 10);

    Problem problem = {in, cols};
    if (case_is_sampled())
        expect_each(out, share_at, &problem);
    else
        normalize_rows(in, out, rows, cols);
    within(out, 0, sum_tolerance(cols + 4, 1));
    CALL(in, out, rows, cols);

    if (case_has("budget")) {
        at_most(counted(LOCAL_ACCESSES), 0,
                "Make every index a constant: unroll each loop over the array, up to MAX_COLS.");
        at_most(per(counted(GLOBAL_LOADS), rows * cols, "element"), 1.5,
                "Keep the row in a local array, so that you need not load it again.");
        spread_beyond_a_warp();
    }
}
