#include "basics.h"
#include "oracle.c"
#include "sizes.h"

typedef struct {
    const float *in;
    size_t n;
} Problem;

static double sum_at(size_t i, const void *data)
{
    const Problem *p = data;
    Window window = window_at(i, RADIUS, p->n);
    float out[WINDOW];
    window_sums(&p->in[window.first], out, window.count);
    return out[i - window.first];
}

SUITE("n=300", "n=1", "n=7", "n=1024", "n=1027", "n=4000..6000 budget", SAMPLED(LONGEST))
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);

    Problem problem = {in, n};
    if (case_is_sampled())
        expect_each(out, sum_at, &problem);
    else
        window_sums(in, out, n);
    within(out, sum_tolerance(2 * WINDOW, WINDOW), 0); /* with room for a sliding sum */
    CALL(in, out, n);

    if (case_has("budget")) {
        const char *advice = "Load the block's inputs and their halo into a __shared__ tile once, "
                             "and read the windows from there.";
        at_most(per(counted(GLOBAL_LOAD_BYTES), n, "output"), 12, advice);
        comes_from_shared_memory(out, advice);
        read_side_by_side(in, n);
        spread_beyond_a_warp();
    }
}
