/* transpose and bank_conflicts have one contract, and the second adds a budget to the first's. */
#ifndef WARPSCHOOL_TESTS_TRANSPOSING_H
#define WARPSCHOOL_TESTS_TRANSPOSING_H

#include "basics.h"
#include "oracle.c"

/* The budget's rows start on sector boundaries, and hold whole tiles of any usual size. */
#define TRANSPOSE_CASES                                                                           \
    "rows=40 cols=70", "rows=1 cols=1", "rows=1 cols=100", "rows=131 cols=3", "rows=64 cols=64",  \
        "rows=65..127 cols=33..63", "rows=68..124/4 cols=132..188/4", "rows=128 cols=192 budget", \
        SAMPLED("rows=100000 cols=10000"), SAMPLED("rows=10000 cols=100000")

typedef struct {
    const float *in;
    size_t rows, cols;
} Problem;

static inline double transposed_at(size_t i, const void *data)
{
    const Problem *p = data;
    return p->in[i % p->rows * p->cols + i / p->rows];
}

static inline void judge_transpose(int rows, int cols)
{
    float *in = INPUT(float, "in", rows, cols), *out = OUTPUT(float, "out", cols, rows);

    Problem problem = {in, rows, cols};
    if (case_is_sampled())
        expect_each(out, transposed_at, &problem);
    else
        transpose(in, out, rows, cols);
    CALL(in, out, rows, cols);

    if (case_has("budget")) {
        at_most(per_32(counted(GLOBAL_LOAD_SECTORS), rows * cols), 6,
                "Fill a shared tile with threadIdx.x running along a row of `in`.");
        at_most(per_32(counted(GLOBAL_STORE_SECTORS), rows * cols), 6,
                "Let threadIdx.x run along a row of `out`, and down a column of a shared tile.");
        comes_from_shared_memory(out, "Pass the elements through a __shared__ tile.");
        spread_beyond_a_warp();
    }
}

#endif
