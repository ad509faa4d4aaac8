/* The blocks of a cluster keep one private histogram between them, a slice each.
 *
 * 65,536 counters are more than one block's shared memory can hold. So a key is counted in the
 * block that owns its bin, which may be the thread's own or its neighbour. */
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum {
    BINS = 65536,
    CLUSTER = 2,
    SLICE = BINS / CLUSTER,
    THREADS = 1024,
    BATCH = 8, /* keys that a thread loads before it counts any, to keep memory busy */
};

__global__ void __cluster_dims__(CLUSTER) __launch_bounds__(THREADS)
    count(const unsigned short *keys, unsigned *bins, int n)
{
    extern __shared__ unsigned slice[];
    cg::cluster_group cluster = cg::this_cluster();

    for (int i = threadIdx.x; i < SLICE; i += THREADS)
        slice[i] = 0;
    cluster.sync(); /* every block has started, and has cleared its slice */

    for (int first = blockIdx.x * BATCH * THREADS + threadIdx.x; first < n;
         first += gridDim.x * BATCH * THREADS) {
        int batch[BATCH];
        for (int i = 0; i < BATCH; i++)
            batch[i] = first + i * THREADS < n ? keys[first + i * THREADS] : -1;
        for (int key : batch)
            if (key >= 0)
                atomicAdd(cluster.map_shared_rank(&slice[key % SLICE], key / SLICE), 1);
    }
    cluster.sync(); /* the counts are final, and nobody needs another block's slice again */

    for (int i = threadIdx.x; i < SLICE; i += THREADS)
        if (slice[i] != 0)
            atomicAdd(&bins[cluster.block_rank() * SLICE + i], slice[i]);
}

extern "C" void cluster_histogram(const unsigned short *keys, unsigned *bins, int n)
{
    int device, multiprocessors;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);

    /* A cluster has to clear and merge all the bins, so it should count at least as many keys. */
    int clusters = min(n / BINS + 1, multiprocessors / CLUSTER);
    int bytes = SLICE * sizeof(unsigned);
    cudaMemsetAsync(bins, 0, BINS * sizeof(unsigned));
    cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    count<<<clusters * CLUSTER, THREADS, bytes>>>(keys, bins, n);
}
