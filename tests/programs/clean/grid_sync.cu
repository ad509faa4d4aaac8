// Steps of a stencil in one cooperative launch, with a barrier across the grid between them.
#include "../check.h"
#include <cooperative_groups.h>

enum { BLOCKS = 6, THREADS = 64, N = BLOCKS * THREADS };

__global__ void smooth(unsigned *a, unsigned *b, int steps)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int i = grid.thread_rank();
    a[i] = i * i;
    for (int step = 0; step < steps; step++) {
        grid.sync();
        b[i] = a[(i + 70) % N] + 3 * a[(i + N - 1) % N];
        unsigned *swap = a;
        a = b;
        b = swap;
    }
}

int main()
{
    unsigned h[N], *a, *b;
    int steps = 4, supported, perMultiprocessor;
    CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perMultiprocessor, smooth, THREADS, 0));
    CHECK(cudaMalloc(&a, sizeof h));
    CHECK(cudaMalloc(&b, sizeof h));
    void *arguments[] = {&a, &b, &steps};
    CHECK(cudaLaunchCooperativeKernel((void *)smooth, BLOCKS, THREADS, arguments));
    CHECK(cudaMemcpy(h, a, sizeof h, cudaMemcpyDeviceToHost));
    printf("supported %d, %d blocks each: %u %u\n", supported, perMultiprocessor, h[0], h[N - 1]);
    return 0;
}
