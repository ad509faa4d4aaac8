// A long ring needs more blocks than fit on the GPU at once.
// expect: launch-config

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum { THREADS = 256 };

__device__ float next_heat(const float *ring, int i, int n)
{
    return (ring[i == 0 ? n - 1 : i - 1] + 2.0f * ring[i] + ring[i == n - 1 ? 0 : i + 1]) / 4.0f;
}

__global__ void spread_heat(const float *in, float *out, float *spare, int n, int steps)
{
    cg::grid_group grid = cg::this_grid();
    const float *from = in;
    for (int left = steps - 1; left >= 0; left--) {
        float *to = left % 2 == 0 ? out : spare;
        for (int i = grid.thread_rank(); i < n; i += grid.size())
            to[i] = next_heat(from, i, n);
        grid.sync();
        from = to;
    }
}

extern "C" void grid_sync(const float *in, float *out, float *spare, int n, int steps)
{
    int blocks = (n + THREADS - 1) / THREADS;
    void *arguments[] = {&in, &out, &spare, &n, &steps};
    cudaLaunchCooperativeKernel((void *)spread_heat, blocks, THREADS, arguments);
}
