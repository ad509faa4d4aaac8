// A histogram for each warp, and a contiguous stretch of bytes for each block.

enum { WARPS = 4, STRETCH = 3000 };

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned counts[WARPS][256];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    for (int bin = lane; bin < 256; bin += 32)
        counts[warp][bin] = 0;
    __syncwarp();

    int start = blockIdx.x * STRETCH, end = min(start + STRETCH, n);
    for (int i = start + threadIdx.x; i < end; i += blockDim.x)
        atomicInc(&counts[warp][in[i]], ~0u);
    __syncwarp();

    for (int bin = lane; bin < 256; bin += 32)
        if (counts[warp][bin] > 0)
            atomicAdd(&bins[bin], counts[warp][bin]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    count_bytes<<<(n + STRETCH - 1) / STRETCH, 32 * WARPS>>>(in, bins, n);
}
