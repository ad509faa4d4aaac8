// No shared memory at all: the cache serves the neighbours. The runtime chooses the block.

__global__ void slide(const float *__restrict__ in, float *__restrict__ out, int n, int radius)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float best = in[i];
    for (int j = max(i - radius, 0); j <= min(i + radius, n - 1); j++)
        best = in[j] > best ? in[j] : best;
    out[i] = best;
}

extern "C" void occupancy(const float *in, float *out, int n, int radius)
{
    int blocks_to_fill, threads;
    cudaOccupancyMaxPotentialBlockSize(&blocks_to_fill, &threads, slide);
    slide<<<(n - 1) / threads + 1, threads>>>(in, out, n, radius);
}
