// Right, but the pragma cannot unroll a loop whose length is unknown.
// expect: technique: local

#define MAX_COLS 16

__global__ void normalize_rows(const float *in, float *out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    float values[MAX_COLS];
    float sum = 0.0f;
#pragma unroll
    for (int col = 0; col < cols; col++) {
        values[col] = in[row * cols + col];
        sum += values[col];
    }
#pragma unroll
    for (int col = 0; col < cols; col++)
        out[row * cols + col] = values[col] / sum;
}

extern "C" void unroll(const float *in, float *out, int rows, int cols)
{
    normalize_rows<<<(rows + 127) / 128, 128>>>(in, out, rows, cols);
}
