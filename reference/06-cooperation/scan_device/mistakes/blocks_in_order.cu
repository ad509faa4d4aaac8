// A block reads the total of the one before it, which may not have run yet.
// expect: race

enum { THREADS = 256 };

__global__ void scan_tiles(const int *in, int *out, int *totals, int n)
{
    __shared__ int sums[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;
    int sum = i < n ? in[i] : 0;
    for (int distance = 1; distance < THREADS; distance *= 2) {
        sums[threadIdx.x] = sum;
        __syncthreads();
        if (threadIdx.x >= distance)
            sum += sums[threadIdx.x - distance];
        __syncthreads();
    }
    if (blockIdx.x > 0)
        sum += totals[blockIdx.x - 1];
    if (i < n)
        out[i] = sum;
    if (threadIdx.x == THREADS - 1)
        totals[blockIdx.x] = sum;
}

extern "C" void scan_device(const int *in, int *out, int n)
{
    int blocks = (n + THREADS - 1) / THREADS;
    int *totals;
    cudaMalloc(&totals, blocks * sizeof(int));
    cudaMemset(totals, 0, blocks * sizeof(int));
    scan_tiles<<<blocks, THREADS>>>(in, out, totals, n);
    cudaFree(totals);
}
