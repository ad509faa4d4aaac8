// A matrix of 4-bit weights times a vector. The lesson is in README.md.

#include <cuda_fp16.h>

#define PER_WORD 8
#define GROUP 128
#define ZERO_POINT 8

__global__ void multiply_rows(const unsigned *weights, const __half *scales, const float *x,
                              float *y, int rows, int cols)
{
    // TODO: load a word, unpack its eight weights in registers, and add up their products.
}

extern "C" void gemv_int4(const unsigned *weights, const __half *scales, const float *x, float *y,
                          int rows, int cols)
{
    // TODO: launch a warp, or a block, for each row.
}
