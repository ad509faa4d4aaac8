/* A ring of swizzled tiles is filled by cp.async, two tiles ahead of the tensor cores.
 *
 * Each warp owns 64 x 64 of c, so every fragment that it loads goes into four or eight products,
 * and shared memory can keep up. */
#include "tiles.cuh"

enum {
    ROWS = 128, /* a block's share of c is ROWS x COLS */
    COLS = 128,
    DEPTH = TILE_WIDTH,
    STAGES = 3,
    WARP_ROWS = 64, /* and a warp's is WARP_ROWS x WARP_COLS */
    WARP_COLS = 64,
    THREADS = (ROWS / WARP_ROWS) * (COLS / WARP_COLS) * 32,
};

struct Stage {
    Tile<ROWS> a;
    Tile<COLS> bt;
};

typedef FragmentC Sums[WARP_ROWS / 16][WARP_COLS / 8];

/* Commits even when no tile is left, because the wait counts groups. */
__device__ void start_stage(Stage *ring, int tile, const half *a, const half *bt, int m, int n,
                            int k)
{
    Stage *stage = &ring[tile % STAGES];
    if (tile * DEPTH < k) {
        start_tile<THREADS>(&stage->a, a, m, k, blockIdx.y * ROWS, tile * DEPTH);
        start_tile<THREADS>(&stage->bt, bt, n, k, blockIdx.x * COLS, tile * DEPTH);
    }
    __pipeline_commit();
}

/* The warp's corner in the block's share is (y, x). */
__device__ void multiply_stage(Sums &sum, const Stage *stage, int y, int x)
{
#pragma unroll
    for (int step = 0; step < DEPTH; step += 16) {
        FragmentB b_parts[WARP_COLS / 8];
#pragma unroll
        for (int j = 0; j < WARP_COLS / 8; j += 2)
            load_bt(&b_parts[j], &stage->bt, x + 8 * j, step);
#pragma unroll
        for (int i = 0; i < WARP_ROWS / 16; i++) {
            FragmentA a_part = load_a(&stage->a, y + 16 * i, step);
#pragma unroll
            for (int j = 0; j < WARP_COLS / 8; j++)
                mma(&sum[i][j], a_part, b_parts[j]);
        }
    }
}

__global__ void __launch_bounds__(THREADS)
    multiply(const half *a, const half *bt, half *c, int m, int n, int k)
{
    extern __shared__ __align__(128) Stage ring[];
    int warp = threadIdx.x / 32;
    int y = warp / (COLS / WARP_COLS) * WARP_ROWS, x = warp % (COLS / WARP_COLS) * WARP_COLS;
    Sums sum = {};

    for (int tile = 0; tile < STAGES - 1; tile++)
        start_stage(ring, tile, a, bt, m, n, k);
    for (int tile = 0; tile * DEPTH < k; tile++) {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads(); /* this tile has arrived, and everyone has finished the one before */
        start_stage(ring, tile + STAGES - 1, a, bt, m, n, k);
        multiply_stage(sum, &ring[tile % STAGES], y, x);
    }

#pragma unroll
    for (int i = 0; i < WARP_ROWS / 16; i++)
#pragma unroll
        for (int j = 0; j < WARP_COLS / 8; j++)
            store_c(c, m, n, blockIdx.y * ROWS + y + 16 * i, blockIdx.x * COLS + x + 8 * j,
                    sum[i][j]);
}

extern "C" void matmul_mma_pipelined(const half *a, const half *bt, half *c, int m, int n, int k)
{
    int bytes = STAGES * sizeof(Stage);
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, THREADS, bytes>>>(a, bt, c, m, n, k);
}
