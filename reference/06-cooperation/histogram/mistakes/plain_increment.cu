// The histogram is private to the block, but not to the thread.
// expect: race

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        counts[in[i]]++; // <- here
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    count_bytes<<<n / 8192 + 1, 256>>>(in, bins, n);
}
