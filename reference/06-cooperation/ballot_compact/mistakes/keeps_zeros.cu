// Zero is not positive.
// expect: wrong-value

#define WARP 32
#define ROWS_PER_BLOCK 4
#define ALL_LANES 0xffffffffu

__global__ void keep_positive(const int *in, int *out, int *counts, int rows, int cols)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return;

    int lane = threadIdx.x;
    unsigned lanes_below = (1u << lane) - 1;
    int kept = 0;

    for (int start = 0; start < cols; start += WARP) {
        int col = start + lane;
        int value = col < cols ? in[row * cols + col] : -1;
        unsigned keepers = __ballot_sync(ALL_LANES, value >= 0);
        if (value >= 0)
            out[row * cols + kept + __popc(keepers & lanes_below)] = value;
        kept += __popc(keepers);
    }
    if (lane == 0)
        counts[row] = kept;
}

extern "C" void ballot_compact(const int *in, int *out, int *counts, int rows, int cols)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    keep_positive<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(in, out, counts, rows, cols);
}
