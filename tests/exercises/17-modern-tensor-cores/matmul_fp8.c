#include "basics.h"
#include "oracle.c"
#include "sizes.h"

enum { LARGEST = 448 };

/* Far above the error of a few hundred terms in the tensor cores, and far below that of 8192. */
static const double SUM_ERROR = 0x1p-7;

static double value_at(size_t index, const void *product)
{
    return element_of(product, index).value;
}

SUITE("m=70 n=136 k=272 budget", "m=1 n=8 k=16", "m=257..300 n=8 k=16", "m=2 n=264..320/8 k=16",
      "m=9 n=16 k=1168..1264/16", LARGE("m=4 n=8 k=8192 positive"), LARGE("m=600 n=520 k=16"),
      LARGEST_PRODUCTS(16))
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    Fp8 *a = INPUT(Fp8, "a", m, k), *bt = INPUT(Fp8, "bt", n, k);
    Half *c = OUTPUT(Half, "c", m, n);
    float scale = (float)random_real(0.5, 1) / (LARGEST * LARGEST);
    fill_random(a, case_has("positive") ? 0 : -LARGEST, LARGEST);
    fill_random(bt, case_has("positive") ? 0 : -LARGEST, LARGEST);

    Product product = {a, bt, n, k, scale};
    if (case_is_sampled()) {
        expect_each(c, value_at, &product);
        within(c, SUM_ERROR * k, 0x1p-10);
    } else {
        double *tolerance = tolerances(c);
        for (int i = 0; i < m * n; i++) {
            Element element = element_of(&product, i);
            c[i] = half_nearest(element.value);
            tolerance[i] = SUM_ERROR * element.magnitude;
        }
        within(c, 0x1p-24, 0x1p-10);
    }
    CALL(a, bt, c, m, n, k, scale);

    if (case_has("budget")) {
        const char *advice = "Make all of the products with start_fp8_product.";
        must_pass_through(c, a, "wgmma.mma_async.e4m3", advice);
        must_pass_through(c, bt, "wgmma.mma_async.e4m3", advice);
    }
}
