// An empty array is nothing special in Python, but a launch of no blocks is an error.
// expect: launch-config

#include <stdint.h>

__global__ void scale(const float *in, int64_t rows, int64_t cols, int64_t row_stride,
                      int64_t col_stride, float factor, float *out)
{
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * cols)
        return;

    int64_t row = i / cols, col = i % cols;
    out[i] = factor * in[row * row_stride + col * col_stride];
}

extern "C" int call_from_python(const float *in, int64_t rows, int64_t cols, int64_t row_stride,
                                int64_t col_stride, float factor, float *out, cudaStream_t stream)
{
    int blocks = (rows * cols + 255) / 256;
    scale<<<blocks, 256, 0, stream>>>(in, rows, cols, row_stride, col_stride, factor, out);
    return cudaGetLastError();
}
