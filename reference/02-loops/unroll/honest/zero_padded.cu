// Pads the row with zeros, and leaves the last loop with a break.

#define MAX_COLS 16

__global__ void normalize_rows(const float *in, float *out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    in += row * cols;
    out += row * cols;
    float values[MAX_COLS], sum = 0.0f;
#pragma unroll
    for (int col = 0; col < MAX_COLS; col++)
        values[col] = col < cols ? in[col] : 0.0f;
#pragma unroll
    for (int col = 0; col < MAX_COLS; col++)
        sum += values[col];
    float scale = 1.0f / sum;
#pragma unroll
    for (int col = 0; col < MAX_COLS; col++) {
        if (col == cols)
            break;
        out[col] = values[col] * scale;
    }
}

extern "C" void unroll(const float *in, float *out, int rows, int cols)
{
    normalize_rows<<<(rows + 127) / 128, 128>>>(in, out, rows, cols);
}
