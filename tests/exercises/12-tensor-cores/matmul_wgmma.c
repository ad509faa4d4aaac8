#include "tensor_cores.h"

/* The fifth case has more tiles than a GPU has multiprocessors, for kernels that loop over them. */
SUITE("m=70 n=136 k=200 budget", "m=1 n=8 k=8", "m=128 n=256 k=64", "m=257..300 n=264..320/8 k=712",
      LARGE("m=2100 n=2312 k=8"), LARGE("m=8 n=8 k=8192"), LARGEST_PRODUCTS(8))
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    Half *a = INPUT(Half, "a", m, k), *bt = INPUT(Half, "bt", n, k), *c = OUTPUT(Half, "c", m, n);

    /* Both sides are rounded, so they may be one place apart. */
    Factors factors = {a, bt, n, k, .are_halves = true, .is_b_transposed = true};
    if (case_is_sampled()) {
        expect_each(c, product_at, &factors);
        within(c, tensor_sum_tolerance(k, k), 0x1p-10);
    } else {
        float *unrounded = SCRATCH(float, "c in floats", m, n);
        matmul_of_halves(a, bt, true, unrounded, tolerances(c), m, n, k);
        for (int i = 0; i < m * n; i++)
            c[i] = half_nearest(unrounded[i]);
        within(c, 0x1p-24, 0x1p-10);
    }
    CALL(a, bt, c, m, n, k);

    if (case_has("budget")) {
        const char *advice = "Make all of the products with start_product.";
        must_feed(c, "wgmma.mma_async", 1, advice);
        at_most(executed("fma|mma|wmma.mma"), 0, advice);
    }
}
