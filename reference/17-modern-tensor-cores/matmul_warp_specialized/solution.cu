/* One warpgroup loads and two multiply, and the block stays for many tiles of c.
 *
 * Both sides walk the same tiles and count the same turns, and meet only at the ring's barriers. So
 * while the consumers store one tile, the producer is already filling the ring for the next. */
#include "roles.cuh"

enum {
    ROWS = 128, /* of a tile of c; each consumer takes 64 */
    COLS = 256,
    DEPTH = 64,
    STAGES = 4,
    BAND = 16, /* tiles are taken down bands of this height, so that blocks share data in L2 */
    WARPGROUP = 128,
    CONSUMERS = ROWS / 64 * WARPGROUP,
    THREADS = CONSUMERS + WARPGROUP,
};

struct Ring {
    half a[STAGES][ROWS][DEPTH];
    half bt[STAGES][COLS][DEPTH];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

struct Tiling {
    int down, across, deep;
};

struct Corner {
    int top, left;
};

__device__ Corner corner_of(int tile, Tiling tiling)
{
    int band_top = tile / (BAND * tiling.across) * BAND;
    int height = min(BAND, tiling.down - band_top);
    int within = tile - band_top * tiling.across;
    return {(band_top + within % height) * ROWS, within / height * COLS};
}

__device__ void produce(Ring *ring, const CUtensorMap *a, const CUtensorMap *bt, Tiling tiling)
{
    unsigned turn = 0;
    for (int tile = blockIdx.x; tile < tiling.down * tiling.across; tile += gridDim.x) {
        Corner corner = corner_of(tile, tiling);
        for (int slice = 0; slice < tiling.deep; slice++, turn++) {
            int stage = turn % STAGES;
            if (turn >= STAGES)
                barrier_wait(&ring->empty[stage], turn / STAGES - 1);
            barrier_expect(&ring->full[stage], sizeof ring->a[0] + sizeof ring->bt[0]);
            load_box(ring->a[stage], a, slice * DEPTH, corner.top, &ring->full[stage]);
            load_box(ring->bt[stage], bt, slice * DEPTH, corner.left, &ring->full[stage]);
        }
    }
}

/* One lane speaks for its warp. */
__device__ void release(Ring *ring, unsigned turn)
{
    if (threadIdx.x % 32 == 0)
        barrier_arrive(&ring->empty[turn % STAGES]);
}

__device__ void consume(Ring *ring, half *c, int m, int n, Tiling tiling)
{
    int warp = threadIdx.x / 32;
    unsigned turn = 0;
    for (int tile = blockIdx.x; tile < tiling.down * tiling.across; tile += gridDim.x) {
        float sum[COLS / 2] = {};
        for (int slice = 0; slice < tiling.deep; slice++, turn++) {
            int stage = turn % STAGES;
            barrier_wait(&ring->full[stage], turn / STAGES);
            begin_products();
#pragma unroll
            for (int step = 0; step < DEPTH; step += 16)
                start_product(sum, describe(&ring->a[stage][warp / 4 * 64][step]),
                              describe(&ring->bt[stage][0][step]));
            commit_products();
            finish_older_products();
            if (slice > 0)
                release(ring, turn - 1);
        }
        finish_products(sum);
        release(ring, turn - 1);

        Corner corner = corner_of(tile, tiling);
        store_sums(c, m, n, corner.top + 16 * warp, corner.left, sum);
    }
}

__global__ void __launch_bounds__(THREADS, 1)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt, half *c,
             int m, int n, Tiling tiling)
{
    extern __shared__ __align__(1024) char shared[];
    Ring *ring = (Ring *)shared;

    if (threadIdx.x < STAGES) {
        barrier_init(&ring->full[threadIdx.x], 1);
        barrier_init(&ring->empty[threadIdx.x], CONSUMERS / 32);
    }
    __syncthreads();

    /* Every thread starts with 168 registers: 232 + 232 + 40 is three times that. */
    if (threadIdx.x < CONSUMERS) {
        raise_registers_to<232>();
        consume(ring, c, m, n, tiling);
    } else {
        lower_registers_to<40>();
        if (threadIdx.x == CONSUMERS)
            produce(ring, &a, &bt, tiling);
    }
}

extern "C" void matmul_warp_specialized(const half *a, const half *bt, half *c, int m, int n, int k,
                                        int blocks)
{
    Tiling tiling = {(m + ROWS - 1) / ROWS, (n + COLS - 1) / COLS, (k + DEPTH - 1) / DEPTH};
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    multiply<<<min(blocks, tiling.down * tiling.across), THREADS, sizeof(Ring)>>>(
        map_matrix(a, m, k, ROWS), map_matrix(bt, n, k, COLS), c, m, n, tiling);
}
