// Multiply 8-bit floats, and keep the sums accurate. The lesson is in README.md.
#include "fp8.cuh"

enum { ROWS = 64, COLS = 128, DEPTH = 128, WARPGROUP = 128 };

__global__ void multiply(const __grid_constant__ CUtensorMap a,
                         const __grid_constant__ CUtensorMap bt, half *c, int m, int n, int k,
                         float scale)
{
    __shared__ __align__(1024) fp8 a_tile[ROWS][DEPTH], bt_tile[COLS][DEPTH];
    __shared__ uint64_t full;

    // TODO: for each DEPTH of k, load both boxes, and make four products into fresh partial sums.
    // TODO: collect the partial sums in floats, scale them, and store them.
}

extern "C" void matmul_fp8(const fp8 *a, const fp8 *bt, half *c, int m, int n, int k, float scale)
{
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, WARPGROUP>>>(map_matrix(a, m, k, ROWS), map_matrix(bt, n, k, COLS), c, m, n, k,
                                  scale);
}
