// Keep a local array in registers. The lesson is in README.md.

#define MAX_COLS 16

__global__ void normalize_rows(const float *in, float *out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;

    // TODO: load the row into `float values[MAX_COLS]`, which must stay in registers, and store
    // each value divided by the row's sum.
}

extern "C" void unroll(const float *in, float *out, int rows, int cols)
{
    normalize_rows<<<(rows + 127) / 128, 128>>>(in, out, rows, cols);
}
