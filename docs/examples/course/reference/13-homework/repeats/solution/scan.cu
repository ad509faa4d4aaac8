// Scan each block, scan the blocks' totals, and add those back.
#include <repeats.hpp>

__global__ void scan_blocks(const int *in, int *out, int *totals, int n)
{
    __shared__ int sums[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    int own = i < n ? in[i] : 0, sum = own;
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        sums[t] = sum;
        __syncthreads();
        sum += t >= distance ? sums[t - distance] : 0;
        __syncthreads();
    }
    if (i < n)
        out[i] = sum - own;
    if (t == BLOCK - 1)
        totals[blockIdx.x] = sum;
}

__global__ void add_totals(int *out, const int *totals, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        out[i] += totals[blockIdx.x];
}

void exclusive_scan(const int *in, int *out, int n)
{
    int blocks = blocks_for(n), *totals;
    cudaMalloc(&totals, blocks * sizeof(int));
    scan_blocks<<<blocks, BLOCK>>>(in, out, totals, n);
    if (blocks > 1) {
        exclusive_scan(totals, totals, blocks);
        add_totals<<<blocks, BLOCK>>>(out, totals, n);
    }
    cudaFree(totals);
}
