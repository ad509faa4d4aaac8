// One ballot tells every lane which of 32 values stay, and one population count turns that into
// the lane's place. It takes no shared memory and no barrier, and the survivors are stored side
// by side, so the stores coalesce as the loads do.

#define WARP 32
#define ROWS_PER_BLOCK 4
#define ALL_LANES 0xffffffffu

// One warp for each row: threadIdx.x is the lane.
__global__ void keep_positive(const int *in, int *out, int *counts, int rows, int cols)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= rows)
        return; // the whole warp leaves together

    int lane = threadIdx.x;
    unsigned lanes_below = (1u << lane) - 1;
    int kept = 0;

    // The condition is the same in every lane, so all 32 reach the ballot.
    for (int start = 0; start < cols; start += WARP) {
        int col = start + lane;
        int value = col < cols ? in[row * cols + col] : 0;
        unsigned keepers = __ballot_sync(ALL_LANES, value > 0);
        if (value > 0)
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
