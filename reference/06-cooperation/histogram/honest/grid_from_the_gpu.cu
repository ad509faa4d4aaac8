// Thirty-two blocks for each multiprocessor, however few bytes there are.

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
        atomicAdd(&counts[in[i]], 1);
    __syncthreads();
    if (counts[threadIdx.x])
        atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    int multiprocessors;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    count_bytes<<<32 * multiprocessors, 256>>>(in, bins, n);
}
