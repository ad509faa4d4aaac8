#include "tensor_cores.h"

/* The fifth case has more tiles than a GPU has multiprocessors, for kernels that loop over them. */
SUITE("m=70 n=136 k=200 budget", "m=1 n=8 k=8", "m=128 n=256 k=64", "m=257..300 n=264..320/8 k=712",
      LARGE("m=2100 n=2312 k=8"), LARGE("m=8 n=8 k=8192"), LARGEST_PRODUCTS(8))
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    Half *a = INPUT(Half, "a", m, k), *bt = INPUT(Half, "bt", n, k), *c = OUTPUT(Half, "c", m, n);

    Factors factors = {a, bt, n, k, .are_halves = true, .is_b_transposed = true};
    expect_rounded_product(&factors, c, m);
    CALL(a, bt, c, m, n, k);

    if (case_has("budget"))
        multiplies_with_wgmma(c);
}
