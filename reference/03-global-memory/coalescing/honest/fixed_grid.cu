// A fixed grid that strides both ways, so that no matrix is too tall for it.

__global__ void add_bias(const float *in, const float *bias, float *out, size_t rows, size_t cols)
{
    for (size_t row = blockIdx.y; row < rows; row += gridDim.y)
        for (size_t col = blockIdx.x * 64 + threadIdx.x; col < cols; col += gridDim.x * 64)
            out[row * cols + col] = in[row * cols + col] + bias[col];
}

extern "C" void coalescing(const float *in, const float *bias, float *out, int rows, int cols)
{
    add_bias<<<dim3(4, 64), 64>>>(in, bias, out, rows, cols);
}
