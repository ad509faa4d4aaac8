// The grid is cut to its greatest height, and nobody takes the rows beyond.
// expect: unwritten: too few

__global__ void add_bias(const float *in, const float *bias, float *out, int cols)
{
    int row = blockIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col < cols)
        out[row * cols + col] = in[row * cols + col] + bias[col];
}

extern "C" void coalescing(const float *in, const float *bias, float *out, int rows, int cols)
{
    add_bias<<<dim3((cols + 127) / 128, min(rows, 65535)), 128>>>(in, bias, out, cols);
}
