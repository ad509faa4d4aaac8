/* Single elements of outputs that are too large to compute whole, for expect_each. */
#ifndef WARPSCHOOL_TESTS_SIZES_H
#define WARPSCHOOL_TESTS_SIZES_H

#include "judge/suite.h"

/* The elements that exist, from i - radius to i + radius. */
typedef struct {
    size_t first;
    int count;
} Window;

static inline Window window_at(size_t i, size_t radius, size_t n)
{
    size_t first = i > radius ? i - radius : 0, end = i + radius < n ? i + radius + 1 : n;
    return (Window){first, (int)(end - first)};
}

/* a is m x k, and b is k x n, or n x k if it is transposed. */
typedef struct {
    const void *a, *b;
    size_t n, k;
    bool are_halves, is_b_transposed;
} Factors;

static inline double factor_at(const Factors *factors, const void *matrix, size_t i)
{
    return factors->are_halves ? half_value(((const Half *)matrix)[i]) : ((const float *)matrix)[i];
}

static inline double product_at(size_t index, const void *data)
{
    const Factors *f = data;
    size_t row = index / f->n, col = index % f->n;
    double sum = 0;
    for (size_t i = 0; i < f->k; i++)
        sum += factor_at(f, f->a, row * f->k + i) *
               factor_at(f, f->b, f->is_b_transposed ? col * f->k + i : i * f->n + col);
    return sum;
}

/* One has more rows, and one more columns, than a grid has blocks along y. */
#define LARGEST_PRODUCTS(k) SAMPLED("m=100000 n=10000 k=" #k), SAMPLED("m=10000 n=100000 k=" #k)

/* As floats, a and then b have more bytes than an int can count. */
#define LARGEST_FACTORS SAMPLED("m=100000 n=12 k=8192"), SAMPLED("m=12 n=100000 k=8192")

#endif
