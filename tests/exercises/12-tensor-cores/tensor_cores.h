/* What the products on tensor cores share: inputs in half precision, and the proof of technique. */
#ifndef WARPSCHOOL_TESTS_TENSOR_CORES_H
#define WARPSCHOOL_TESTS_TENSOR_CORES_H

#include "basics.h"
#include "oracle.c"
#include "sizes.h"

/* Tensor cores cut a sum off where an add rounds it, which can double the error of each term. */
static inline double tensor_sum_tolerance(int terms, double magnitude)
{
    return sum_tolerance(2.0 * terms + 2, magnitude);
}

/* The oracle and its tolerances for halves. b has the shape n x k if it is transposed. */
static inline void matmul_of_halves(const Half *a, const Half *b, bool transposed, float *c,
                                    double *tolerance, int m, int n, int k)
{
    float *wide_a = SCRATCH(float, "a in floats", m, k),
          *wide_b = SCRATCH(float, "b in floats", k, n);
    for (int i = 0; i < m * k; i++)
        wide_a[i] = (float)half_value(a[i]);
    for (int i = 0; i < k * n; i++)
        wide_b[i] = (float)half_value(b[transposed ? i % n * k + i / n : i]);

    matmul(wide_a, wide_b, c, tolerance, m, n, k);
    for (int i = 0; i < m * n; i++)
        tolerance[i] = tensor_sum_tolerance(k, tolerance[i]);
}

/* Fills in what is expected of a product that is rounded to halves. Both sides are rounded, so they
 * may be one place apart. */
static inline void expect_rounded_product(const Factors *factors, Half *c, int m)
{
    int n = (int)factors->n, k = (int)factors->k;
    if (case_is_sampled()) {
        expect_each(c, product_at, factors);
        within(c, tensor_sum_tolerance(k, k), 0x1p-10);
        return;
    }
    float *unrounded = SCRATCH(float, "c in floats", m, n);
    matmul_of_halves(factors->a, factors->b, factors->is_b_transposed, unrounded, tolerances(c), m,
                     n, k);
    for (int i = 0; i < m * n; i++)
        c[i] = half_nearest(unrounded[i]);
    within(c, 0x1p-24, 0x1p-10);
}

static inline void multiplies_with_wgmma(const Half *c)
{
    const char *advice = "Make all of the products with start_product.";
    must_feed(c, "wgmma.mma_async", 1, advice);
    at_most(executed("fma|mma|wmma.mma"), 0, advice);
}

/* The second budget is for a token mma that is added to an ordinary product. */
static inline void multiplies_on_tensor_cores(const void *c, double multiply_adds)
{
    const char *advice = "Let the tensor cores do all of the multiplying.";
    Measure ordinary = executed("fma|mad.f32|mul.f32|mul.f64|mul.f16|mul.f16x2");
    ordinary.what = "ordinary multiplications";
    must_feed(c, "wmma.mma|mma", 0.9, advice);
    at_most(per(ordinary, multiply_adds, "term of the product"), 0.4, advice);
    spread_beyond_a_warp();
}

#endif
