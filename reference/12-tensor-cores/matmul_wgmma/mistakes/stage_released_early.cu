// wgmma goes on reading a stage until it has been waited for.
// expect: race

#include "wgmma.cuh"

enum {
    ROWS = 256, /* a block's share of c is ROWS x COLS, and each warpgroup takes 64 of its rows */
    COLS = 128,
    DEPTH = 64, /* 128 bytes of k: one row of the swizzle */
    STAGES = 4,
    WARPGROUP = 128,
    CONSUMERS = ROWS / 64 * WARPGROUP,
    THREADS = CONSUMERS + 32,
};

struct Ring {
    union {
        half a[STAGES][ROWS][DEPTH];
        half c[ROWS][COLS + 8]; /* at the end; the padding spreads its rows over the banks */
    };
    half bt[STAGES][COLS][DEPTH];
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
        load_box(ring->a[stage], a, tile * DEPTH, blockIdx.y * ROWS, &ring->full[stage]);
        load_box(ring->bt[stage], bt, tile * DEPTH, blockIdx.x * COLS, &ring->full[stage]);
    }
}

__device__ void consume(Ring *ring, float (&sum)[64], int tiles)
{
    int first_row = threadIdx.x / WARPGROUP * 64;
    for (int tile = 0; tile < tiles; tile++) {
        int stage = tile % STAGES;
        barrier_wait(&ring->full[stage], tile / STAGES);
        begin_products();
#pragma unroll
        for (int step = 0; step < DEPTH; step += 16)
            start_product(sum, describe(&ring->a[stage][first_row][step]),
                          describe(&ring->bt[stage][0][step]));
        commit_products();
        barrier_arrive(&ring->empty[stage]);
        finish_products(sum);
    }
}

/* A warp holds 16 rows. Of every 8 columns, a lane has two neighbours in each of two rows. Stored
 * like that they would fill half-sectors, so they are put in order in shared memory first. */
__device__ void store(Ring *ring, const float (&sum)[64], half *c, int m, int n)
{
    int first_row = threadIdx.x / 32 * 16;
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < 64; i += 2) {
        int y = first_row + lane / 4 + i / 2 % 2 * 8;
        int x = i / 4 * 8 + lane % 4 * 2;
        *(half2 *)&ring->c[y][x] = __floats2half2_rn(sum[i], sum[i + 1]);
    }
    __syncwarp();

#pragma unroll
    for (int first = 0; first < 16 * COLS; first += 32 * 8) {
        int y = first_row + (first + 8 * lane) / COLS;
        int x = (first + 8 * lane) % COLS;
        int row = blockIdx.y * ROWS + y;
        int col = blockIdx.x * COLS + x;
        if (row < m && col < n)
            *(uint4 *)&c[row * n + col] = *(const uint4 *)&ring->c[y][x];
    }
}

__global__ void __launch_bounds__(THREADS, 1)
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

    float sum[64] = {};
    int tiles = (k + DEPTH - 1) / DEPTH;
    if (threadIdx.x < CONSUMERS)
        consume(ring, sum, tiles);
    else if (threadIdx.x == CONSUMERS)
        produce(ring, &a, &bt, tiles);
    __syncthreads(); /* nobody still reads the tiles of a */

    if (threadIdx.x < CONSUMERS)
        store(ring, sum, c, m, n);
}

extern "C" void matmul_wgmma(const half *a, const half *bt, half *c, int m, int n, int k)
{
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, THREADS, sizeof(Ring)>>>(map_matrix(a, m, k, ROWS), map_matrix(bt, n, k, COLS),
                                              c, m, n, k);
}
