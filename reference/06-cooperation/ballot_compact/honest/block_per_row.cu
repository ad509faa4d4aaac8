// A block takes 128 values at a time, and its warps swap their votes in shared memory.

__global__ void compact(const int *in, int *out, int *counts, int cols)
{
    __shared__ unsigned votes[4];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, total = 0;
    for (int col = threadIdx.x; col - threadIdx.x < cols; col += 128) {
        bool keep = col < cols && in[blockIdx.x * cols + col] > 0;
        unsigned vote = __ballot_sync(~0u, keep);
        if (lane == 0)
            votes[warp] = vote;
        __syncthreads();

        int place = total + __popc(vote << (31 - lane)) - 1;
        for (int w = 0; w < 4; w++) {
            place += w < warp ? __popc(votes[w]) : 0;
            total += __popc(votes[w]);
        }
        if (keep)
            out[blockIdx.x * cols + place] = in[blockIdx.x * cols + col];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        counts[blockIdx.x] = total;
}

extern "C" void ballot_compact(const int *in, int *out, int *counts, int rows, int cols)
{
    compact<<<rows, 128>>>(in, out, counts, cols);
}
