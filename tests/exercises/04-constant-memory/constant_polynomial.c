#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *coefficients, *x;
    int terms;
} Problem;

static double value_at(size_t i, const void *data)
{
    const Problem *p = data;
    double error;
    return polynomial(p->coefficients, p->terms, p->x[i], &error);
}

SUITE("terms=3 n=100", "terms=1 n=1", "terms=4 n=0", "terms=16 n=257", "terms=2..9 n=1025",
      "terms=10..16 n=3000..5000 budget", SAMPLED("terms=4 " LONGEST))
{
    int terms = case_size("terms"), n = case_size("n");
    float *coefficients = on_host(INPUT(float, "coefficients", terms));
    float *x = INPUT(float, "x", n), *y = OUTPUT(float, "y", n);

    Problem problem = {coefficients, x, terms};
    if (case_is_sampled()) {
        expect_each(y, value_at, &problem);
        within(y, sum_tolerance(2 * terms + 8, terms), 0);
    } else {
        constant_polynomial(coefficients, x, y, tolerances(y), terms, n);
    }
    CALL(coefficients, x, y, terms, n);

    if (case_has("budget")) {
        const char *advice = "Read the coefficients from a __constant__ array.";
        at_most(per(TABLE_BYTES(x, y), n, "element"), 0, advice);
        comes_from_constant_memory(y, advice);
        spread_beyond_a_warp();
    }
}
