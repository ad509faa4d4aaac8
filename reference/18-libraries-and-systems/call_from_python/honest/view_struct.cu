// The view travels as a struct, and a fixed grid strides over both axes, so nothing is ever empty.

#include <stdint.h>

struct View {
    const float *data;
    int shape[2], strides[2];
};

__global__ void gather(View v, float factor, float *out)
{
    for (int r = blockIdx.y * blockDim.y + threadIdx.y; r < v.shape[0]; r += gridDim.y * blockDim.y)
        for (int c = blockIdx.x * blockDim.x + threadIdx.x; c < v.shape[1];
             c += gridDim.x * blockDim.x)
            out[r * v.shape[1] + c] = v.data[r * v.strides[0] + c * v.strides[1]] * factor;
}

extern "C" int call_from_python(const float *in, int64_t rows, int64_t cols, int64_t row_stride,
                                int64_t col_stride, float factor, float *out, cudaStream_t stream)
{
    View view = {in, {(int)rows, (int)cols}, {(int)row_stride, (int)col_stride}};
    gather<<<dim3(4, 16), dim3(16, 16), 0, stream>>>(view, factor, out);
    return (int)cudaPeekAtLastError();
}
