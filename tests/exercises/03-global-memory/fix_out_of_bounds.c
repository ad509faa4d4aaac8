#include "basics.h"
#include "oracle.c"
#include "sizes.h"

#include <float.h>

typedef struct {
    const float *in;
    size_t n;
} Problem;

static double largest_at(size_t i, const void *data)
{
    const Problem *p = data;
    Window window = window_at(i, 2, p->n);
    float out[window.count];
    moving_max(&p->in[window.first], out, window.count);
    return out[i - window.first];
}

SUITE("n=100", "n=1", "n=2", "n=7 negative", "n=128", "n=129 extreme", "n=2000..3000",
      SAMPLED(LONGEST))
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);
    if (case_has("negative"))
        fill_random(in, -1000, -1);
    if (case_has("extreme")) /* below any stand-in for a missing element but the lowest */
        fill_random(in, -FLT_MAX, -FLT_MAX / 2);

    Problem problem = {in, n};
    if (case_is_sampled())
        expect_each(out, largest_at, &problem);
    else
        moving_max(in, out, n);
    CALL(in, out, n);
}
