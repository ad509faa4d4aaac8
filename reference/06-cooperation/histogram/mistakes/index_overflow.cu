// An int index overflows at 20 million bytes.
// expect: out-of-bounds

__global__ void k(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned h[256];
    int t = threadIdx.x;
    h[t] = 0;
    __syncthreads();
    int b = blockIdx.x, g = gridDim.x, first = b * n / g, last = (b + 1) * n / g;
    for (int i = first + t; i < last; i += 256)
        atomicAdd(&h[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[t], h[t]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 1024);
    k<<<128, 256>>>(in, bins, n);
}
