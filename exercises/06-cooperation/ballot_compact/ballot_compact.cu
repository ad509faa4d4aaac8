// Filter with a warp vote. The lesson is in README.md.

#define WARP 32
#define ROWS_PER_BLOCK 4
#define ALL_LANES 0xffffffffu

// One warp for each row: threadIdx.x is the lane.
__global__ void keep_positive(const int *in, int *out, int *counts, int rows, int cols)
{
    // TODO: walk along the row, 32 values at a time, and pack the positive ones.
}

extern "C" void ballot_compact(const int *in, int *out, int *counts, int rows, int cols)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    keep_positive<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(in, out, counts, rows, cols);
}
