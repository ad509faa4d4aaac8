// Two counts share a word, and one of 16 bits overflows once a block has enough bytes.
// expect: wrong-value

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned pairs[128];
    int t = threadIdx.x;
    pairs[t] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 128 + t; i < n; i += gridDim.x * 128)
        atomicAdd(&pairs[in[i] / 2], 1u << in[i] % 2 * 16);
    __syncthreads();
    atomicAdd(&bins[2 * t], pairs[t] & 0xffff);
    atomicAdd(&bins[2 * t + 1], pairs[t] >> 16);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    count_bytes<<<256, 128>>>(in, bins, n);
}
