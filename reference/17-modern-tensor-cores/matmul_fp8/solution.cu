/* The tensor cores sum only 128 terms at a time, and ordinary adds collect those partial sums.
 *
 * A warpgroup cannot add its partial sums until its products have finished, so it leaves the tensor
 * cores idle meanwhile. There are three, and the others fill the gap. */
#include "fp8.cuh"

enum {
    ROWS = 192, /* a block's share of c is ROWS x COLS, and each consumer takes 64 of its rows */
    COLS = 128,
    DEPTH = 128, /* still 128 bytes of k */
    STAGES = 5,
    WARPGROUP = 128,
    CONSUMERS = ROWS / 64 * WARPGROUP,
    THREADS = CONSUMERS + WARPGROUP,
};

struct Ring {
    fp8 a[STAGES][ROWS][DEPTH];
    fp8 bt[STAGES][COLS][DEPTH];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

__device__ void produce(Ring *ring, const CUtensorMap *a, const CUtensorMap *bt, int k)
{
    for (int turn = 0; turn * DEPTH < k; turn++) {
        int stage = turn % STAGES;
        if (turn >= STAGES)
            barrier_wait(&ring->empty[stage], turn / STAGES - 1);
        barrier_expect(&ring->full[stage], sizeof ring->a[0] + sizeof ring->bt[0]);
        load_box(ring->a[stage], a, turn * DEPTH, blockIdx.y * ROWS, &ring->full[stage]);
        load_box(ring->bt[stage], bt, turn * DEPTH, blockIdx.x * COLS, &ring->full[stage]);
    }
}

__device__ void consume(Ring *ring, half *c, int m, int n, int k, float scale)
{
    int warp = threadIdx.x / 32;
    float sum[64] = {}, partial[64] = {};
    for (int turn = 0; turn * DEPTH < k; turn++) {
        int stage = turn % STAGES;
        barrier_wait(&ring->full[stage], turn / STAGES);
        begin_products();
#pragma unroll
        for (int step = 0; step < DEPTH; step += 32)
            start_fp8_product(partial, describe(&ring->a[stage][warp / 4 * 64][step]),
                              describe(&ring->bt[stage][0][step]), step > 0);
        commit_products();
        finish_products(partial);
        if (threadIdx.x % 32 == 0)
            barrier_arrive(&ring->empty[stage]);
#pragma unroll
        for (int i = 0; i < 64; i++)
            sum[i] += scale * partial[i];
    }
    store_sums(c, m, n, blockIdx.y * ROWS + 16 * warp, blockIdx.x * COLS, sum);
}

__global__ void __launch_bounds__(THREADS, 1)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt, half *c,
             int m, int n, int k, float scale)
{
    extern __shared__ __align__(1024) char shared[];
    Ring *ring = (Ring *)shared;

    if (threadIdx.x < STAGES) {
        barrier_init(&ring->full[threadIdx.x], 1);
        barrier_init(&ring->empty[threadIdx.x], CONSUMERS / 32);
    }
    __syncthreads();

    if (threadIdx.x < CONSUMERS) {
        raise_registers_to<160>();
        consume(ring, c, m, n, k, scale);
    } else {
        lower_registers_to<32>();
        if (threadIdx.x == CONSUMERS)
            produce(ring, &a, &bt, k);
    }
}

extern "C" void matmul_fp8(const fp8 *a, const fp8 *bt, half *c, int m, int n, int k, float scale)
{
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, THREADS, sizeof(Ring)>>>(map_matrix(a, m, k, ROWS), map_matrix(bt, n, k, COLS),
                                              c, m, n, k, scale);
}
