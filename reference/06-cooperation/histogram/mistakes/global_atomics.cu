// Right, but every byte queues at the global bins.
// expect: technique: global atomics

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[in[i]], 1);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    count_bytes<<<n / 8192 + 1, 256>>>(in, bins, n);
}
