// Each block reads every key and keeps its own, so no cluster is needed, but eight times the loads.
// expect: technique
enum { BINS = 65536, BLOCKS = 8, SLICE = BINS / BLOCKS, THREADS = 256 };

__global__ void count(const unsigned short *keys, unsigned *bins, int n)
{
    __shared__ unsigned slice[SLICE];
    for (int i = threadIdx.x; i < SLICE; i += THREADS)
        slice[i] = 0;
    __syncthreads();
    for (int i = blockIdx.y * THREADS + threadIdx.x; i < n; i += gridDim.y * THREADS)
        if (keys[i] / SLICE == blockIdx.x)
            atomicAdd(&slice[keys[i] % SLICE], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < SLICE; i += THREADS)
        if (slice[i])
            atomicAdd(&bins[blockIdx.x * SLICE + i], slice[i]);
}

extern "C" void cluster_histogram(const unsigned short *keys, unsigned *bins, int n)
{
    cudaMemset(bins, 0, BINS * sizeof *bins);
    count<<<dim3(BLOCKS, n / 400000 + 1), THREADS>>>(keys, bins, n);
}
