// Right, but each thread walks along a row, as a CPU would.
// expect: technique: sectors

__global__ void add_bias(const float *in, const float *bias, float *out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int col = 0; col < cols && row < rows; col++)
        out[row * cols + col] = in[row * cols + col] + bias[col];
}

extern "C" void coalescing(const float *in, const float *bias, float *out, int rows, int cols)
{
    add_bias<<<(rows + 63) / 64, 64>>>(in, bias, out, rows, cols);
}
