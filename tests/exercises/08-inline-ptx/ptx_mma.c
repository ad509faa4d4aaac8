#include "oracle.c"
#include "sizes.h"

SUITE("m=16 n=8 k=16", "m=16 n=8 k=48", "m=32 n=24 k=16",
      "m=48..80/16 n=24..56/8 k=32..96/16 budget", LARGE("m=16 n=8 k=8192"), LARGEST_PRODUCTS(16))
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    Half *a = INPUT(Half, "a", m, k), *b = INPUT(Half, "b", k, n);
    float *c = OUTPUT(float, "c", m, n);

    /* Tensor cores truncate where an ordinary addition rounds, which doubles the error. */
    Factors factors = {a, b, n, k, .are_halves = true};
    if (case_is_sampled()) {
        expect_each(c, product_at, &factors);
        within(c, 2 * sum_tolerance(k, k), 0);
    } else {
        double *allowed = tolerances(c);
        ptx_mma(a, b, c, allowed, m, n, k);
        for (int i = 0; i < m * n; i++)
            allowed[i] = 2 * sum_tolerance(k, allowed[i]);
    }
    CALL(a, b, c, m, n, k);

    if (case_has("budget"))
        must_feed(c, "asm mma", 1, "Let mma do the multiplying, and store its four results.");
}
