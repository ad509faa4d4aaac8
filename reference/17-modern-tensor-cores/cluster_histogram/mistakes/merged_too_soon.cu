// The second barrier is only the block's, so it merges and leaves while others still count.
// expect: race
#include <cooperative_groups.h>

enum { BINS = 65536, CLUSTER = 8, SLICE = BINS / CLUSTER, THREADS = 256 };

__global__ void count(const unsigned short *keys, unsigned *bins, int n)
{
    __shared__ unsigned slice[SLICE];
    auto cluster = cooperative_groups::this_cluster();
    for (int i = threadIdx.x; i < SLICE; i += THREADS)
        slice[i] = 0;
    cluster.sync(); // cleared
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        unsigned key = keys[i];
        atomicAdd(cluster.map_shared_rank(slice, key % CLUSTER) + key / CLUSTER, 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < SLICE; i += THREADS)
        if (slice[i])
            atomicAdd(&bins[i * CLUSTER + cluster.block_rank()], slice[i]);
}

extern "C" void cluster_histogram(const unsigned short *keys, unsigned *bins, int n)
{
    cudaLaunchAttribute size = {};
    size.id = cudaLaunchAttributeClusterDimension;
    size.val.clusterDim = {CLUSTER, 1, 1};
    cudaLaunchConfig_t config = {CLUSTER * (n / 400000 + 1), THREADS, 0, 0, &size, 1};
    cudaMemset(bins, 0, BINS * sizeof *bins);
    cudaLaunchKernelEx(&config, count, keys, bins, n);
}
