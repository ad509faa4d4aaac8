// Give each warp one job, and each block many tiles. The lesson is in README.md.
#include "roles.cuh"

enum { ROWS = 128, COLS = 256, DEPTH = 64, STAGES = 4, CONSUMERS = 256, THREADS = CONSUMERS + 128 };

struct Ring {
    half a[STAGES][ROWS][DEPTH];
    half bt[STAGES][COLS][DEPTH];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

__global__ void __launch_bounds__(THREADS, 1)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt, half *c,
             int m, int n, int k)
{
    extern __shared__ __align__(1024) char shared[];
    Ring *ring = (Ring *)shared;

    // TODO: set up the barriers.
    if (threadIdx.x < CONSUMERS) {
        // TODO: for each of this block's tiles of c, multiply its slices of k, and store the sums.
    } else {
        // TODO: let one thread load the same slices, in the same order.
    }
}

extern "C" void matmul_warp_specialized(const half *a, const half *bt, half *c, int m, int n, int k,
                                        int blocks)
{
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    multiply<<<blocks, THREADS, sizeof(Ring)>>>(map_matrix(a, m, k, ROWS),
                                                map_matrix(bt, n, k, COLS), c, m, n, k);
}
