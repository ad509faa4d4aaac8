// The spare trips of the first loop are not switched off.
// expect: out-of-bounds

#define MAX_COLS 16

__global__ void normalize_rows(const float *in, float *out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    float values[MAX_COLS];
    float sum = 0.0f;
#pragma unroll
    for (int col = 0; col < MAX_COLS; col++) {
        values[col] = in[row * cols + col]; // <- here
        sum += values[col];
    }
#pragma unroll
    for (int col = 0; col < MAX_COLS; col++) {
        if (col < cols)
            out[row * cols + col] = values[col] / sum;
    }
}

extern "C" void unroll(const float *in, float *out, int rows, int cols)
{
    normalize_rows<<<(rows + 127) / 128, 128>>>(in, out, rows, cols);
}
