// There is no grid-stride loop: each thread counts four bytes, and so a block counts 1024.

enum { BINS = 256, RUN = 4 };

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned counts[BINS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    int first = (blockIdx.x * BINS + threadIdx.x) * RUN;
    for (int i = first; i < min(first + RUN, n); i++)
        atomicAdd(&counts[in[i]], 1);
    __syncthreads();
    if (counts[threadIdx.x] > 0)
        atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    cudaMemset(bins, 0, BINS * sizeof *bins);
    count_bytes<<<(n - 1) / (BINS * RUN) + 1, BINS>>>(in, bins, n);
}
