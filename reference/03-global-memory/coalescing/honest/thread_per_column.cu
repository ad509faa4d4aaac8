// Each thread walks down a column, so the warp moves along rows together.

__global__ void add_bias(const float *in, const float *bias, float *out, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    for (int row = 0; row < rows && col < cols; row++)
        out[row * cols + col] = in[row * cols + col] + bias[col];
}

extern "C" void coalescing(const float *in, const float *bias, float *out, int rows, int cols)
{
    add_bias<<<(cols + 99) / 100, 100>>>(in, bias, out, rows, cols);
}
