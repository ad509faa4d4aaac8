#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *a, *b;
} Problem;

static double sum_at(size_t i, const void *data)
{
    const Problem *p = data;
    float sum;
    vector_add(&p->a[i], &p->b[i], &sum, 1);
    return sum;
}

SUITE("n=100", "n=1", "n=0", "n=31", "n=1024", "n=1025", "n=3000..4000 budget", SAMPLED(LONGEST))
{
    int n = case_size("n");
    float *a = INPUT(float, "a", n), *b = INPUT(float, "b", n), *c = OUTPUT(float, "c", n);

    Problem problem = {a, b};
    if (case_is_sampled())
        expect_each(c, sum_at, &problem);
    else
        vector_add(a, b, c, n);
    CALL(a, b, c, n);

    if (case_has("budget")) {
        const char *advice =
            "Give each element a thread of its own, in as many blocks as it takes.";
        spread_over_threads(n, "elements", 128, advice);
        at_most(per(counted_in(GLOBAL_STORES, c), n, "element"), 3, advice);
    }
}
