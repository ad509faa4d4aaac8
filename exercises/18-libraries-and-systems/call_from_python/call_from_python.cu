// Call your kernel from Python. The lesson is in README.md.

#include <stdint.h>

// TODO: this suits a plain C array in the default stream. Make it suit what Python will pass.
__global__ void scale(const float *in, int64_t count, float factor, float *out)
{
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = factor * in[i];
}

extern "C" int call_from_python(const float *in, int64_t rows, int64_t cols, int64_t row_stride,
                                int64_t col_stride, float factor, float *out, cudaStream_t stream)
{
    scale<<<(rows * cols + 255) / 256, 256>>>(in, rows * cols, factor, out);
    return 0;
}
