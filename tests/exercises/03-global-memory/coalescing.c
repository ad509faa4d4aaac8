#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *in, *bias;
    int cols;
} Problem;

static double sum_at(size_t i, const void *data)
{
    const Problem *p = data;
    float sum;
    add_bias(&p->in[i], &p->bias[i % p->cols], &sum, 1, 1);
    return sum;
}

SUITE("rows=20 cols=40", "rows=1 cols=1", "rows=1100 cols=3", "rows=2 cols=1100",
      "rows=33..70 cols=33..70", "rows=64..128/32 cols=160..256/32 budget",
      SAMPLED("rows=100000 cols=10000"), SAMPLED("rows=10000 cols=100000"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *bias = INPUT(float, "bias", cols);
    float *out = OUTPUT(float, "out", rows, cols);

    Problem problem = {in, bias, cols};
    if (case_is_sampled())
        expect_each(out, sum_at, &problem);
    else
        add_bias(in, bias, out, rows, cols);
    CALL(in, bias, out, rows, cols);

    if (case_has("budget")) {
        const char *advice = "Let threadIdx.x run along a row, so that it picks the column.";
        at_most(per_32(counted(GLOBAL_LOAD_SECTORS), rows * cols), 16, advice);
        at_most(per_32(counted(GLOBAL_STORE_SECTORS), rows * cols), 8, advice);
        spread_beyond_a_warp();
    }
}
