// Right, but with no array each element is loaded twice.
// expect: technique: global loads

__global__ void normalize_rows(const float *in, float *out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    float sum = 0.0f;
    for (int col = 0; col < cols; col++)
        sum += in[row * cols + col];
    for (int col = 0; col < cols; col++)
        out[row * cols + col] = in[row * cols + col] / sum;
}

extern "C" void unroll(const float *in, float *out, int rows, int cols)
{
    normalize_rows<<<(rows + 127) / 128, 128>>>(in, out, rows, cols);
}
