// The count of turns starts again with each tile of c, but the barriers' phases do not.
// expect: race
#include "roles.cuh"

enum { ROWS = 64, COLS = 128, DEPTH = 64, STAGES = 2, CONSUMERS = 128 };

struct Ring {
    half a[STAGES][ROWS][DEPTH], bt[STAGES][COLS][DEPTH];
    uint64_t full[STAGES], empty[STAGES];
};

__global__ void multiply(const __grid_constant__ CUtensorMap a,
                         const __grid_constant__ CUtensorMap bt, half *c, int m, int n, int k)
{
    extern __shared__ __align__(1024) Ring ring[];
    if (threadIdx.x < STAGES) {
        barrier_init(&ring->full[threadIdx.x], 1);
        barrier_init(&ring->empty[threadIdx.x], CONSUMERS);
    }
    __syncthreads();

    int across = (n + COLS - 1) / COLS, tiles = across * ((m + ROWS - 1) / ROWS);
    int each = (tiles + gridDim.x - 1) / gridDim.x;
    for (int tile = blockIdx.x * each; tile < min(tiles, (blockIdx.x + 1) * each); tile++) {
        int top = tile / across * ROWS, left = tile % across * COLS, turn = 0;
        if (threadIdx.x == CONSUMERS) {
            for (int start = 0; start < k; start += DEPTH, turn++) {
                int stage = turn % STAGES;
                barrier_wait(&ring->empty[stage], turn / STAGES + 1); // passes on the first lap
                barrier_expect(&ring->full[stage], sizeof ring->a[0] + sizeof ring->bt[0]);
                load_box(ring->a[stage], &a, start, top, &ring->full[stage]);
                load_box(ring->bt[stage], &bt, start, left, &ring->full[stage]);
            }
        } else if (threadIdx.x < CONSUMERS) {
            float sum[64] = {};
            for (int start = 0; start < k; start += DEPTH, turn++) {
                int stage = turn % STAGES;
                barrier_wait(&ring->full[stage], turn / STAGES);
                begin_products();
                for (int step = 0; step < DEPTH; step += 16)
                    start_product(sum, describe(&ring->a[stage][0][step]),
                                  describe(&ring->bt[stage][0][step]));
                commit_products();
                finish_products(sum);
                barrier_arrive(&ring->empty[stage]);
            }
            store_sums(c, m, n, top + threadIdx.x / 32 * 16, left, sum);
        }
    }
}

extern "C" void matmul_warp_specialized(const half *a, const half *bt, half *c, int m, int n, int k,
                                        int blocks)
{
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    multiply<<<blocks, CONSUMERS + 32, sizeof(Ring)>>>(map_matrix(a, m, k, ROWS),
                                                       map_matrix(bt, n, k, COLS), c, m, n, k);
}
