/* One thread keeps a ring of tiles full through the copy engine, while two warpgroups multiply
 * them.
 *
 * wgmma reads its operands straight from shared memory and runs in the background, so no thread
 * ever holds an element of a or b. Each stage of the ring has two barriers, `full` and `empty`, and
 * the block never meets as a whole. Two blocks fit a multiprocessor: one multiplies while the other
 * starts up or stores its result. */
#include "wgmma.cuh"

enum {
    TILE = 128, /* a block's share of c is TILE x TILE, and each warpgroup takes 64 of its rows */
    DEPTH = 64, /* 128 bytes of k: one row of the swizzle */
    STAGES = 3,
    WARPGROUP = 128,
    CONSUMERS = 2 * WARPGROUP,
    THREADS = CONSUMERS + 32,
};

struct Ring {
    half a[STAGES][TILE][DEPTH];
    half bt[STAGES][TILE][DEPTH];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

__device__ void produce(Ring *ring, const CUtensorMap *a, const CUtensorMap *bt, int tiles)
{
    for (int tile = 0; tile < tiles; tile++) {
        int stage = tile % STAGES;
        if (tile >= STAGES)
            barrier_wait(&ring->empty[stage], tile / STAGES - 1);
        barrier_expect(&ring->full[stage], sizeof ring->a[0] + sizeof ring->bt[0]);
        load_box(ring->a[stage], a, tile * DEPTH, blockIdx.y * TILE, &ring->full[stage]);
        load_box(ring->bt[stage], bt, tile * DEPTH, blockIdx.x * TILE, &ring->full[stage]);
    }
}

__device__ void consume(Ring *ring, half *c, int m, int n, int tiles)
{
    int first_row = threadIdx.x / WARPGROUP * 64;
    float sum[64] = {};
    for (int tile = 0; tile < tiles; tile++) {
        int stage = tile % STAGES;
        barrier_wait(&ring->full[stage], tile / STAGES);
        begin_products();
#pragma unroll
        for (int step = 0; step < DEPTH; step += 16)
            start_product(sum, describe(&ring->a[stage][first_row][step]),
                          describe(&ring->bt[stage][0][step]));
        commit_products();
        finish_products(sum);
        barrier_arrive(&ring->empty[stage]);
    }

    /* A warp holds 16 rows. Of every 8 columns, a lane has two neighbours in each of two rows. */
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < 64; i += 2) {
        int row = blockIdx.y * TILE + threadIdx.x / 32 * 16 + lane / 4 + i / 2 % 2 * 8;
        int col = blockIdx.x * TILE + i / 4 * 8 + lane % 4 * 2;
        if (row < m && col < n)
            *(half2 *)&c[row * n + col] = __floats2half2_rn(sum[i], sum[i + 1]);
    }
}

__global__ void __launch_bounds__(THREADS, 2)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt, half *c,
             int m, int n, int k)
{
    /* The swizzle is a function of the address, and repeats every 1024 bytes. */
    extern __shared__ __align__(1024) char shared[];
    Ring *ring = (Ring *)shared;

    if (threadIdx.x < STAGES) {
        barrier_init(&ring->full[threadIdx.x], 1);
        barrier_init(&ring->empty[threadIdx.x], CONSUMERS);
    }
    __syncthreads();

    int tiles = (k + DEPTH - 1) / DEPTH;
    if (threadIdx.x < CONSUMERS)
        consume(ring, c, m, n, tiles);
    else if (threadIdx.x == CONSUMERS)
        produce(ring, &a, &bt, tiles);
}

extern "C" void matmul_wgmma(const half *a, const half *bt, half *c, int m, int n, int k)
{
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply<<<grid, THREADS, sizeof(Ring)>>>(map_matrix(a, m, k, TILE), map_matrix(bt, n, k, TILE),
                                              c, m, n, k);
}
