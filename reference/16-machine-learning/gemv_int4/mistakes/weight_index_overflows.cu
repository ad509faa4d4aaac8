// The weights are counted in an int, and there can be too many.
// expect: out-of-bounds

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

__device__ float dot_with_word(unsigned word, float4 low, float4 high)
{
    const float x[PER_WORD] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    float sum = 0.0f;
    for (int i = 0; i < PER_WORD; i++)
        sum += weight_at(word, i) * x[i];
    return sum;
}

__global__ void multiply_rows(const unsigned *weights, const __half *scales, const float4 *x,
                              float *y, int rows, int cols)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;
    int words = cols / PER_WORD, groups = cols / GROUP;

    float sum = 0.0f;
    for (int w = threadIdx.x; w < words; w += WARP) {
        float scale = __half2float(scales[row * groups + w * PER_WORD / GROUP]);
        sum += scale * dot_with_word(weights[row * cols / PER_WORD + w], x[2 * w], x[2 * w + 1]);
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
    multiply_rows<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(weights, scales, (const float4 *)x, y,
                                                          rows, cols);
}
