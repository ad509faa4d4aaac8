// Keep the tensor cores busy while the next tiles arrive. The lesson is in README.md.
#include "tiles.cuh"

enum { ROWS = 128, COLS = 128, DEPTH = TILE_WIDTH, STAGES = 3, THREADS = 128 };

struct Stage {
    Tile<ROWS> a;
    Tile<COLS> bt;
};

__global__ void __launch_bounds__(THREADS)
    multiply(const half *a, const half *bt, half *c, int m, int n, int k)
{
    extern __shared__ Stage ring[];

    // TODO: start the first STAGES - 1 tiles.
    // TODO: for each tile, wait for it, start a later one, and multiply this warp's 64 x 64.
    // TODO: store the sums.
}

extern "C" void matmul_mma_pipelined(const half *a, const half *bt, half *c, int m, int n, int k)
{
    int bytes = STAGES * sizeof(Stage);
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, THREADS, bytes>>>(a, bt, c, m, n, k);
}
