// Count into more bins than one block can hold. The lesson is in README.md.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum { BINS = 65536, CLUSTER = 2, SLICE = BINS / CLUSTER, THREADS = 1024 };

__global__ void __cluster_dims__(CLUSTER) count(const unsigned short *keys, unsigned *bins, int n)
{
    extern __shared__ unsigned slice[];

    // TODO: clear this block's slice.
    // TODO: count each key in the block that owns its bin.
    // TODO: add the slice to bins.
}

extern "C" void cluster_histogram(const unsigned short *keys, unsigned *bins, int n)
{
    // TODO: clear bins, allow the kernel its shared memory, and launch whole clusters.
}
