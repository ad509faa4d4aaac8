// Right, but one lane walks the row, and the vote decides nothing.
// expect: technique: ballot

#define WARP 32
#define ROWS_PER_BLOCK 4
#define ALL_LANES 0xffffffffu

__global__ void keep_positive(const int *in, int *out, int *counts, int rows, int cols)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;

    if (!__ballot_sync(ALL_LANES, row < rows) || threadIdx.x != 0)
        return;
    int kept = 0;
    for (int col = 0; col < cols; col++)
        if (in[row * cols + col] > 0)
            out[row * cols + kept++] = in[row * cols + col];
    counts[row] = kept;
}

extern "C" void ballot_compact(const int *in, int *out, int *counts, int rows, int cols)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    keep_positive<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(in, out, counts, rows, cols);
}
