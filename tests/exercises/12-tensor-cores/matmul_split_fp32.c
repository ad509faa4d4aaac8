#include "tensor_cores.h"

static void widen(float *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = ldexpf(values[i], random_int(-40, 40));
}

SUITE("m=37 n=45 k=12", "m=1 n=1 k=1", "m=3 n=129..140 k=33..39", "m=131 n=4 k=5",
      "m=20 n=24 k=3 wide", "m=33 n=20 k=40 wide", "m=128 n=128 k=32 budget",
      LARGE("m=3 n=4 k=8192 positive"), LARGEST_PRODUCTS(4), LARGEST_FACTORS)
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    float *a = INPUT(float, "a", m, k), *b = INPUT(float, "b", k, n), *c = OUTPUT(float, "c", m, n);

    if (case_has("wide")) {
        widen(a, m * k);
        widen(b, k * n);
    }
    if (case_has("positive")) { /* so that errors towards zero pile up */
        fill_random(a, 0.5, 1);
        fill_random(b, 0.5, 1);
    }

    /* The 32 pays for the split: the product of the low parts, and their own last bits. */
    double error = case_has("positive") ? 0x1p-17 : (32 + k) * 2 * FLOAT_ROUNDING;
    Factors factors = {a, b, n, k, .are_halves = false};
    if (case_is_sampled()) {
        expect_each(c, product_at, &factors);
        within(c, error * k, 0);
    } else {
        double *tolerance = tolerances(c);
        matmul(a, b, c, tolerance, m, n, k);
        for (int i = 0; i < m * n; i++)
            tolerance[i] *= error;
    }
    CALL(a, b, c, m, n, k);

    /* tuned.cu runs only on a GPU, where nothing is counted. */
    if (case_has("budget") && !on_real_gpu())
        multiplies_on_tensor_cores(c, (double)m * n * k);
}
