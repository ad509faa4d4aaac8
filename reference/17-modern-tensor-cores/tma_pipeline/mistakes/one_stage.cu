// With one stage, loading and computing take turns.
// expect: technique: while threads work
#include "boxes.cuh"

enum {
    ROWS = 32, /* of a tile of out */
    COLS = 128,
    SIDE = 4, /* one column of halo would do, but a box must start at a multiple of 16 bytes */
    STAGES = 1,
    THREADS = 512,
};

struct alignas(128) Box {
    float at[1 + ROWS + 1][SIDE + COLS + SIDE];
};

struct Ring {
    Box in[STAGES];
    float out[2][ROWS][COLS];
    uint64_t full[STAGES];
};

struct Tiling {
    int across, count;
};

/* The block's turns count from 0. It takes every gridDim.x-th tile. */
__device__ int tile_of(int turn)
{
    return turn * gridDim.x + blockIdx.x;
}

__device__ void start_load(Ring *ring, const CUtensorMap *in, Tiling tiling, int turn)
{
    int tile = tile_of(turn), stage = turn % STAGES;
    if (tile >= tiling.count)
        return;
    barrier_expect(&ring->full[stage], sizeof ring->in[0].at);
    load_box(&ring->in[stage], in, tile % tiling.across * COLS - SIDE,
             tile / tiling.across * ROWS - 1, &ring->full[stage]);
}

__device__ void apply_stencil(float (*out)[COLS], const Box *in)
{
#pragma unroll
    for (int first = 0; first < ROWS * COLS; first += THREADS) {
        int y = (first + threadIdx.x) / COLS, x = (first + threadIdx.x) % COLS;
        out[y][x] = in->at[y][SIDE + x] + in->at[y + 2][SIDE + x] + in->at[y + 1][SIDE + x - 1] +
                    in->at[y + 1][SIDE + x + 1] - 4 * in->at[y + 1][SIDE + x];
    }
}

__global__ void __launch_bounds__(THREADS)
    laplacian(const __grid_constant__ CUtensorMap in, const __grid_constant__ CUtensorMap out,
              Tiling tiling)
{
    extern __shared__ __align__(128) char shared[];
    Ring *ring = (Ring *)shared;
    bool is_leader = threadIdx.x == 0;

    for (int turn = 0; is_leader && turn < STAGES; turn++) {
        barrier_init(&ring->full[turn], 1);
        start_load(ring, &in, tiling, turn);
    }
    __syncthreads();

    for (int turn = 0; tile_of(turn) < tiling.count; turn++) {
        barrier_wait(&ring->full[turn % STAGES], turn / STAGES);
        apply_stencil(ring->out[turn % 2], &ring->in[turn % STAGES]);
        fence_for_engine();
        if (is_leader)
            wait_for_stores<0>();
        __syncthreads(); /* this result is whole; this stage and the other buffer are free */

        if (is_leader) {
            int tile = tile_of(turn);
            store_box(&out, tile % tiling.across * COLS, tile / tiling.across * ROWS,
                      ring->out[turn % 2]);
            start_load(ring, &in, tiling, turn + STAGES);
        }
    }
    if (is_leader)
        wait_for_stores<0>();
}

extern "C" void tma_pipeline(const float *in, float *out, int rows, int cols, int blocks)
{
    int across = (cols + COLS - 1) / COLS, down = (rows + ROWS - 1) / ROWS;
    cudaFuncSetAttribute(laplacian, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    laplacian<<<min(blocks, across * down), THREADS, sizeof(Ring)>>>(
        map_matrix(in, rows, cols, 1 + ROWS + 1, SIDE + COLS + SIDE),
        map_matrix(out, rows, cols, ROWS, COLS), Tiling{across, across * down});
}
