// Right, but each word is loaded eight times over.
// expect: technique: bytes loaded

#include <cuda_fp16.h>

#define PER_WORD 8
#define GROUP 128
#define ZERO_POINT 8
#define WARP 32
#define ROWS_PER_BLOCK 4

__device__ float weight_at(unsigned word, int i)
{
    return (int)(word >> 4 * i & 15) - ZERO_POINT;
}

__global__ void multiply_rows(const unsigned *weights, const __half *scales, const float *x,
                              float *y, int rows, int cols)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;
    int words = cols / PER_WORD, groups = cols / GROUP;

    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += WARP) {
        float scale = __half2float(scales[row * groups + col / GROUP]);
        sum += scale * weight_at(weights[row * words + col / PER_WORD], col % PER_WORD) * x[col];
    }

    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffffu, sum, distance);
    if (threadIdx.x == 0)
        y[row] = sum;
}

extern "C" void gemv_int4(const unsigned *weights, const __half *scales, const float *x, float *y,
                          int rows, int cols)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    multiply_rows<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(weights, scales, x, y, rows, cols);
}
