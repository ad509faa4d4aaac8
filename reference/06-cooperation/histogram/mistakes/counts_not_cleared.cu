// Shared memory does not start at zero.
// expect: uninitialized

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned counts[256];
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    count_bytes<<<n / 8192 + 1, 256>>>(in, bins, n);
}
