// The row comes from a float, which cannot count past 2^24.
// expect: out-of-bounds

__global__ void add_bias(const float *in, const float *bias, float *out, int rows, int cols)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int row = (int)((float)i / cols);
    if (i < rows * cols)
        out[i] = in[i] + bias[i - row * cols];
}

extern "C" void coalescing(const float *in, const float *bias, float *out, int rows, int cols)
{
    add_bias<<<(rows * cols + 255) / 256, 256>>>(in, bias, out, rows, cols);
}
