// Two limits had to go. The tile is now as long as this call's radius needs, so shared memory lets
// many blocks in; and a block has eight warps, so eight blocks are enough to fill an SM.

#define BLOCK 256

__global__ void window_max(const float *in, float *out, int n, int radius)
{
    extern __shared__ float tile[];

    int first = blockIdx.x * BLOCK;
    for (int t = threadIdx.x; t < BLOCK + 2 * radius; t += BLOCK) {
        int at = first - radius + t;
        tile[t] = at >= 0 && at < n ? in[at] : -INFINITY;
    }
    __syncthreads();

    float largest = -INFINITY;
    for (int k = 0; k <= 2 * radius; k++)
        largest = fmaxf(largest, tile[threadIdx.x + k]);
    if (first + threadIdx.x < n)
        out[first + threadIdx.x] = largest;
}

extern "C" void occupancy(const float *in, float *out, int n, int radius)
{
    size_t tile_bytes = (BLOCK + 2 * radius) * sizeof(float);
    window_max<<<(n + BLOCK - 1) / BLOCK, BLOCK, tile_bytes>>>(in, out, n, radius);
}
