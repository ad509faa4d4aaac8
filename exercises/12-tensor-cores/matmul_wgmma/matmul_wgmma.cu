// Multiply with Hopper's warpgroup instruction. The lesson is in README.md.
#include "wgmma.cuh"

enum { ROWS = 64, COLS = 128, DEPTH = 64, WARPGROUP = 128 };

__global__ void multiply(const __grid_constant__ CUtensorMap a,
                         const __grid_constant__ CUtensorMap bt, half *c, int m, int n, int k)
{
    __shared__ __align__(1024) half a_tile[ROWS][DEPTH], bt_tile[COLS][DEPTH];
    __shared__ uint64_t full;

    // TODO: for each DEPTH of k, load both boxes, wait for them, and make four products.
    // TODO: store this thread's 64 sums.
}

extern "C" void matmul_wgmma(const half *a, const half *bt, half *c, int m, int n, int k)
{
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, WARPGROUP>>>(map_matrix(a, m, k, ROWS), map_matrix(bt, n, k, COLS), c, m, n,
                                  k);
}
