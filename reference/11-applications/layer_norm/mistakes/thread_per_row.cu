// Right, but neighbouring lanes read a whole row apart.
// expect: technique: sectors

#define EPSILON 1e-5f

__global__ void normalize_rows(const float *in, const float *gain, const float *bias, float *out,
                               int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    const float *x = in + row * cols;

    float sum = 0.0f;
    for (int col = 0; col < cols; col++)
        sum += x[col];
    float mean = sum / cols;

    float squares = 0.0f;
    for (int col = 0; col < cols; col++)
        squares += (x[col] - mean) * (x[col] - mean);
    float variance = squares / cols;

    float scale = rsqrtf(variance + EPSILON);
    for (int col = 0; col < cols; col++)
        out[row * cols + col] = (x[col] - mean) * scale * gain[col] + bias[col];
}

extern "C" void layer_norm(const float *in, const float *gain, const float *bias, float *out,
                           int rows, int cols)
{
    normalize_rows<<<(rows + 63) / 64, 64>>>(in, gain, bias, out, rows, cols);
}
