// A block for two rows, a byte to a thread, and atomics. The zero point is taken off afterwards:
// the sum of (code - 8) * x is the sum of code * x, less 8 times the sum of x.

#include <cuda_fp16.h>

__global__ void multiply(const unsigned char *bytes, const __half *scales, const float2 *x,
                         float *y, int rows, int cols)
{
    for (int row = 2 * blockIdx.x; row < min(rows, 2 * blockIdx.x + 2); row++) {
        float coded = 0.0f, plain = 0.0f;
        for (int group = 0; group < cols / 128; group++) {
            size_t place = (size_t)row * (cols / 128) + group;
            unsigned char two = bytes[place * 64 + threadIdx.x];
            float2 pair = x[group * 64 + threadIdx.x];
            float scale = scales[place];
            coded += scale * ((two % 16) * pair.x + (two / 16) * pair.y);
            plain += scale * (pair.x + pair.y);
        }
        atomicAdd(&y[row], coded - 8 * plain);
    }
}

extern "C" void gemv_int4(const unsigned *weights, const __half *scales, const float *x, float *y,
                          int rows, int cols)
{
    cudaMemset(y, 0, rows * sizeof(float));
    multiply<<<(rows + 1) / 2, 64>>>((const unsigned char *)weights, scales, (const float2 *)x, y,
                                     rows, cols);
}
