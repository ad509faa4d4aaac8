#include "judge/suite.h"
#include "oracle.c"

typedef struct {
    const float *in, *terms;
    size_t cols;
} Image;

static double corrected_at(size_t i, const void *data)
{
    const Image *image = data;
    return image->in[i] * gain_at(image->terms, (double)(i % image->cols) / (double)image->cols);
}

SUITE("rows=35 cols=20", "rows=1 cols=1", "rows=3 cols=257", "rows=130..200 cols=3",
      LARGE("rows=1100..1300 cols=70"), SAMPLED("rows=50000 cols=2048 timed"),
      SAMPLED("rows=60000 cols=16384"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *terms = INPUT(float, "terms", TERMS);
    float *out = OUTPUT(float, "out", rows, cols);

    fill_random(terms, 0, 1);
    Image image = {in, terms, cols};
    expect_each(out, corrected_at, &image);
    within(out, 0, 1e-4);
    CALL(in, terms, out, rows, cols);

    if (case_has("timed"))
        time_at_most(800, "Let a thread use its column's gain for many rows, but leave enough "
                          "threads to fill the GPU.");
}
