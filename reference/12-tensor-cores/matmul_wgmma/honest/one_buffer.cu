// One warpgroup and one buffer: loading and multiplying take turns.

#include "wgmma.cuh"

enum { ROWS = 64, COLS = 128, DEPTH = 64, WARPGROUP = 128 };

__global__ void multiply(const __grid_constant__ CUtensorMap a,
                         const __grid_constant__ CUtensorMap bt, half *c, int m, int n, int k)
{
    __shared__ __align__(1024) half a_tile[ROWS][DEPTH], bt_tile[COLS][DEPTH];
    __shared__ uint64_t full;
    int top = blockIdx.y * ROWS, left = blockIdx.x * COLS;
    if (threadIdx.x == 0)
        barrier_init(&full, 1);
    __syncthreads();

    float sum[64] = {};
    for (int tile = 0; tile * DEPTH < k; tile++) {
        if (threadIdx.x == 0) {
            barrier_expect(&full, sizeof a_tile + sizeof bt_tile);
            load_box(a_tile, &a, tile * DEPTH, top, &full);
            load_box(bt_tile, &bt, tile * DEPTH, left, &full);
        }
        barrier_wait(&full, tile);
        begin_products();
        for (int step = 0; step < DEPTH; step += 16)
            start_product(sum, describe(&a_tile[0][step]), describe(&bt_tile[0][step]));
        commit_products();
        finish_products(sum);
        __syncthreads();
    }

    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < 64; i++) {
        int row = top + 16 * warp + lane / 4 + i / 2 % 2 * 8;
        int col = left + i / 4 * 8 + lane % 4 * 2 + i % 2;
        if (row < m && col < n)
            c[row * n + col] = __float2half(sum[i]);
    }
}

extern "C" void matmul_wgmma(const half *a, const half *bt, half *c, int m, int n, int k)
{
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, WARPGROUP>>>(map_matrix(a, m, k, ROWS), map_matrix(bt, n, k, COLS), c, m, n,
                                  k);
}
