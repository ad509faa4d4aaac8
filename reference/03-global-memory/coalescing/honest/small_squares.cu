// A warp of an 8 x 8 block covers four rows, but fills a whole sector in each.

__global__ void add_bias(const float *in, const float *bias, float *out, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        out[row * cols + col] = in[row * cols + col] + bias[col];
}

extern "C" void coalescing(const float *in, const float *bias, float *out, int rows, int cols)
{
    dim3 block(8, 8);
    dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    add_bias<<<grid, block>>>(in, bias, out, rows, cols);
}
