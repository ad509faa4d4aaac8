// Stream a matrix through a ring of boxes. The lesson is in README.md.
#include "boxes.cuh"

enum { ROWS = 32, COLS = 128, SIDE = 4, STAGES = 4, THREADS = 512 };

struct alignas(128) Box {
    float at[1 + ROWS + 1][SIDE + COLS + SIDE];
};

struct Ring {
    Box in[STAGES];
    float out[2][ROWS][COLS];
    uint64_t full[STAGES];
};

__global__ void laplacian(const __grid_constant__ CUtensorMap in,
                          const __grid_constant__ CUtensorMap out, int across, int tiles)
{
    extern __shared__ __align__(128) char shared[];
    Ring *ring = (Ring *)shared;

    // TODO: set up the barriers, and start loading this block's first tiles.
    // TODO: for each of its tiles: wait, compute, store the result, and refill the stage.
}

extern "C" void tma_pipeline(const float *in, float *out, int rows, int cols, int blocks)
{
    int across = (cols + COLS - 1) / COLS, tiles = across * ((rows + ROWS - 1) / ROWS);
    cudaFuncSetAttribute(laplacian, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    laplacian<<<min(blocks, tiles), THREADS, sizeof(Ring)>>>(
        map_matrix(in, rows, cols, 1 + ROWS + 1, SIDE + COLS + SIDE),
        map_matrix(out, rows, cols, ROWS, COLS), across, tiles);
}
