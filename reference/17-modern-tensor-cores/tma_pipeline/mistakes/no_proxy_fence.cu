// Nothing makes the threads' results visible to the engine.
// expect: race: fence
#include "boxes.cuh"

enum { ROWS = 8, COLS = 120, STAGES = 2 };

__global__ void laplacian(const __grid_constant__ CUtensorMap in,
                          const __grid_constant__ CUtensorMap out, int across, int tiles)
{
    __shared__ __align__(128) float boxes[STAGES][ROWS + 2][COLS + 8], results[ROWS][COLS + 8];
    __shared__ uint64_t full[STAGES], empty[STAGES];
    int y = threadIdx.y, lane = threadIdx.x;
    if (y == 0 && lane < STAGES) {
        barrier_init(&full[lane], 1);
        barrier_init(&empty[lane], 32 * ROWS);
    }
    __syncthreads();

    for (int turn = 0, tile = blockIdx.x; tile < tiles; turn++, tile += gridDim.x) {
        int stage = turn % STAGES, left = tile % across * COLS, top = tile / across * ROWS;
        auto box = boxes[stage];
        if (y == ROWS && lane == 0) {
            if (turn >= STAGES)
                barrier_wait(&empty[stage], turn / STAGES - 1);
            barrier_expect(&full[stage], sizeof boxes[0]);
            load_box(box, &in, left - 4, top - 1, &full[stage]);
        } else if (y < ROWS) {
            barrier_wait(&full[stage], turn / STAGES);
            for (int x = lane + 4; x < COLS + 4; x += 32)
                results[y][x - 4] = (box[y][x] + box[y + 2][x]) - 4 * box[y + 1][x] +
                                    (box[y + 1][x - 1] + box[y + 1][x + 1]);
            barrier_arrive(&empty[stage]);
            __syncwarp();
            if (lane == 0) {
                store_box(&out, left, top + y, results[y]); // <- here
                wait_for_stores<0>();
            }
            __syncwarp();
        }
    }
}

extern "C" void tma_pipeline(const float *in, float *out, int rows, int cols, int blocks)
{
    int across = (cols + COLS - 1) / COLS, tiles = across * ((rows + ROWS - 1) / ROWS);
    laplacian<<<blocks, dim3(32, ROWS + 1)>>>(map_matrix(in, rows, cols, ROWS + 2, COLS + 8),
                                              map_matrix(out, rows, cols, 1, COLS), across, tiles);
}
