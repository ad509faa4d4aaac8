// The normalised value is rounded before the gain is applied.
// expect: wrong-value

#include <cuda_bf16.h>

#define EPSILON 1e-5f
#define WARP 32
#define ROWS_PER_BLOCK 4

__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffffu, value, distance);
    return value;
}

__global__ void normalize_rows(const __nv_bfloat16 *in, const __nv_bfloat16 *gain,
                               __nv_bfloat16 *out, int rows, int cols)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;
    const __nv_bfloat16 *x = in + row * cols;

    float squares = 0.0f;
    for (int col = threadIdx.x; col < cols; col += WARP) {
        float value = __bfloat162float(x[col]);
        squares += value * value;
    }
    float scale = rsqrtf(warp_sum(squares) / cols + EPSILON);

    for (int col = threadIdx.x; col < cols; col += WARP) {
        __nv_bfloat16 normal = __float2bfloat16(__bfloat162float(x[col]) * scale);
        float result = __bfloat162float(normal) * __bfloat162float(gain[col]);
        out[row * cols + col] = __float2bfloat16(result);
    }
}

extern "C" void rms_norm_bf16(const __nv_bfloat16 *in, const __nv_bfloat16 *gain,
                              __nv_bfloat16 *out, int rows, int cols)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    normalize_rows<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(in, gain, out, rows, cols);
}
