// Right, but neighbouring lanes read a whole row apart.
// expect: technique: sectors

__global__ void softmax_rows(const float *in, float *out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    const float *x = in + row * cols;

    float largest = -INFINITY;
    for (int col = 0; col < cols; col++)
        largest = fmaxf(largest, x[col]);

    float sum = 0.0f;
    for (int col = 0; col < cols; col++)
        sum += expf(x[col] - largest);

    for (int col = 0; col < cols; col++)
        out[row * cols + col] = expf(x[col] - largest) / sum;
}

extern "C" void softmax(const float *in, float *out, int rows, int cols)
{
    softmax_rows<<<(rows + 63) / 64, 64>>>(in, out, rows, cols);
}
