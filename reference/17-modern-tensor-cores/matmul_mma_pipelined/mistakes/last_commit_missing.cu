// With no group after it, the last tile is the one that the wait leaves out.
// expect: race
#include "tiles.cuh"

enum { SIDE = 64, THREADS = 128 };

__global__ void multiply(const half *a, const half *bt, half *c, int m, int n, int k)
{
    __shared__ Tile<SIDE> as[2], bs[2];
    int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    int y = threadIdx.x / 64 * 32, x = threadIdx.x / 32 % 2 * 32;
    auto start = [&](int tile) {
        if (tile * TILE_WIDTH < k) {
            start_tile<THREADS>(&as[tile % 2], a, m, k, top, tile * TILE_WIDTH);
            start_tile<THREADS>(&bs[tile % 2], bt, n, k, left, tile * TILE_WIDTH);
            __pipeline_commit();
        }
    };

    FragmentC sum[8] = {};
    start(0);
    for (int tile = 0; tile * TILE_WIDTH < k; tile++) {
        start(tile + 1);
        __pipeline_wait_prior(1);
        __syncthreads();
        for (int step = 0; step < TILE_WIDTH; step += 16) {
            FragmentA tall[2];
            FragmentB wide[4];
            for (int i = 0; i < 2; i++) {
                tall[i] = load_a(&as[tile % 2], y + 16 * i, step);
                load_bt(&wide[2 * i], &bs[tile % 2], x + 16 * i, step);
            }
            for (int i = 0; i < 8; i++)
                mma(&sum[i], tall[i / 4], wide[i % 4]);
        }
        __syncthreads(); // the buffer is free
    }
    for (int i = 0; i < 8; i++)
        store_c(c, m, n, top + y + i / 4 * 16, left + x + i % 4 * 8, sum[i]);
}

extern "C" void matmul_mma_pipelined(const half *a, const half *bt, half *c, int m, int n, int k)
{
    dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    multiply<<<grid, THREADS>>>(a, bt, c, m, n, k);
}
