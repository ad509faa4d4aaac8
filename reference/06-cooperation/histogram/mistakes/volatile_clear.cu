// No barrier between clearing the shared bins and counting.
// expect: race

__global__ void k(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned h[256];
    int t = threadIdx.x;
    if (t < 32)
        for (int i = t; i < 256; i += 32)
            ((volatile unsigned *)h)[i] = 0;
    for (int i = blockIdx.x * 256 + t; i < n; i += gridDim.x * 256)
        atomicAdd(&h[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[t], h[t]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 1024);
    k<<<(n + 8191) / 8192, 256>>>(in, bins, n);
}
