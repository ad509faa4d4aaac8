#include "oracle.c"
#include "sizes.h"

#include <float.h>

typedef struct {
    const float *in;
    size_t n, radius;
} Signal;

static double largest_near(size_t i, const void *data)
{
    const Signal *signal = data;
    Window window = window_at(i, signal->radius, signal->n);
    return largest_of(signal->in + window.first, window.count);
}

SUITE("n=300 radius=2", "n=1 radius=0", "n=5 radius=9 negative", "n=1025 radius=1",
      "n=1100..1500 radius=40..70", "n=3 radius=6000", LARGE("n=6500 radius=5990..6000"),
      SAMPLED("n=100000000 radius=2 timed"))
{
    int n = case_size("n"), radius = case_size("radius");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);

    if (case_has("negative"))
        fill_random(in, -FLT_MAX, -FLT_MAX / 2);
    /* On a slope, each window's largest value is at its very end. */
    for (int i = 0; radius > 1000 && i < n; i++)
        in[i] += 2 * fabsf((float)(2 * i - n));
    Signal signal = {in, n, radius};
    expect_each(out, largest_near, &signal);
    CALL(in, out, n, radius);

    if (case_has("timed"))
        time_at_most(1100, "Let an SM hold more warps: take only the shared memory that this "
                           "radius needs, and give a block several warps.");
}
