// A tile gets the total up to its own end, not up to its start.
// expect: wrong-value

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
    if (i < n)
        out[i] = sum;
    if (threadIdx.x == THREADS - 1)
        totals[blockIdx.x] = sum;
}

__global__ void add_offsets(int *out, const int *scanned_totals, int n)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (blockIdx.x > 0 && i < n)
        out[i] += scanned_totals[blockIdx.x];
}

extern "C" void scan_device(const int *in, int *out, int n)
{
    int blocks = (n + THREADS - 1) / THREADS;
    int *totals;
    cudaMalloc(&totals, 2 * blocks * sizeof(int));
    scan_tiles<<<blocks, THREADS>>>(in, out, totals, n);
    if (blocks > 1) {
        scan_device(totals, totals + blocks, blocks);
        add_offsets<<<blocks, THREADS>>>(out, totals + blocks, n);
    }
    cudaFree(totals);
}
