#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *in, *out;
    size_t width, height, in_row, out_row;
} Problem;

static double pixel_at(size_t i, const void *data)
{
    const Problem *p = data;
    size_t x = i % p->out_row, y = i / p->out_row;
    return x < p->width ? p->in[(p->height - 1 - y) * p->in_row + x] : p->out[i];
}

/* The images are windows into wider ones, whose rows are in_row and out_row floats long. */
SUITE("width=37 height=10 in_row=64 out_row=40", "width=1 height=1 in_row=8 out_row=16",
      "width=3 height=70 in_row=8 out_row=128", "width=64 height=9 in_row=64 out_row=64",
      "width=97..127 height=50..70 in_row=128..160/8 out_row=168..256/8 budget",
      SAMPLED("width=9990 height=100000 in_row=10000 out_row=9992"),
      SAMPLED("width=100000 height=9990 in_row=100008 out_row=100064"))
{
    int width = case_size("width"), height = case_size("height");
    int in_row = case_size("in_row"), out_row = case_size("out_row");
    float *in = INPUT(float, "in", height, in_row);
    float *out = in_out(INPUT(float, "out", height, out_row));

    Problem problem = {in, out, width, height, in_row, out_row};
    if (case_is_sampled())
        expect_each(out, pixel_at, &problem);
    else
        flip(in, out, width, height, in_row, out_row);
    CALL(in, out, width, height, in_row * sizeof(float), out_row * sizeof(float));

    if (case_has("budget")) {
        at_least(counted(LAUNCHES), 1, "Move the pixels with a kernel.");
        at_most(per_32(sectors_moved(), width * height), 16, "Let threadIdx.x run along a row.");
        spread_beyond_a_warp();
    }
}
