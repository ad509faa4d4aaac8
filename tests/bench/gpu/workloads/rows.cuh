/* What the workloads share that make a few passes over each row of a matrix. */
#ifndef WARPSCHOOL_ROWS_CUH
#define WARPSCHOOL_ROWS_CUH

#include "reals.cuh"

/* The last is as wide as GPT-2's vocabulary. */
static const Case row_cases[] = {
    {"16384 x 4096", {16384, 4096}, DATA_UNIFORM},
    {"100000 x 768", {100000, 768}, DATA_UNIFORM},
    {"30011 x 3001", {30011, 3001}, DATA_UNIFORM},
    {"1985 x 50257", {1985, 50257}, DATA_UNIFORM},
    {},
};

/* Expected values are worked out by a warp for each row, which all its lanes must reach. */
enum { LANES = 32 };

#define FOR_EACH_ROW(row, rows)                                                      \
    for (size_t row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES; row < (rows); \
         row += gridDim.x * blockDim.x / LANES)
#define FOR_EACH_COLUMN(col, cols) \
    for (size_t col = threadIdx.x % LANES; col < (cols); col += LANES)

template <typename Term> __device__ double sum_over_row(size_t cols, Term term)
{
    double sum = 0;
    FOR_EACH_COLUMN (col, cols)
        sum += term(col);
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    return sum;
}

struct Moments {
    double mean, scale; /* 1 / standard deviation */
};

static inline __device__ Moments moments_of(const float *x, size_t cols)
{
    double mean = sum_over_row(cols, [&](size_t col) { return x[col]; }) / cols;
    double squares =
        sum_over_row(cols, [&](size_t col) { return (x[col] - mean) * (x[col] - mean); });
    return Moments{mean, rsqrt(squares / cols + 1e-5)};
}

/* For scores that are small enough to need no maximum taken off. */
static inline __device__ double sum_of_exponentials(const float *x, size_t cols)
{
    return sum_over_row(cols, [&](size_t col) { return exp((double)x[col]); });
}

#endif
