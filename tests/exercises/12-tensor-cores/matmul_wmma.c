#include "tensor_cores.h"

SUITE("m=32 n=48 k=80", "m=16 n=16 k=16", "m=272 n=16 k=32", "m=16 n=272 k=16",
      "m=144 n=144..176/16 k=16", "m=128 n=128 k=64 budget", LARGE("m=16 n=16 k=8192"),
      LARGEST_PRODUCTS(16))
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    Half *a = INPUT(Half, "a", m, k), *b = INPUT(Half, "b", k, n);
    float *c = OUTPUT(float, "c", m, n);

    Factors factors = {a, b, n, k, .are_halves = true};
    if (case_is_sampled()) {
        expect_each(c, product_at, &factors);
        within(c, tensor_sum_tolerance(k, k), 0);
    } else {
        matmul_of_halves(a, b, false, c, tolerances(c), m, n, k);
    }
    CALL(a, b, c, m, n, k);

    if (case_has("budget"))
        multiplies_on_tensor_cores(c, (double)m * n * k);
}
