// One cooperative launch does every step. Its grid is no larger than the GPU can hold at once,
// which is what makes a barrier among all its blocks possible.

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
        float *to = left % 2 == 0 ? out : spare; // so the last step writes out
        for (int i = grid.thread_rank(); i < n; i += grid.size())
            to[i] = next_heat(from, i, n);
        grid.sync(); // all have written `to`, and all have finished with `from`
        from = to;
    }
}

static int blocks_that_fit(void)
{
    int device, sms, per_sm;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, spread_heat, THREADS, 0);
    return sms * per_sm;
}

extern "C" void grid_sync(const float *in, float *out, float *spare, int n, int steps)
{
    int blocks = min((n + THREADS - 1) / THREADS, blocks_that_fit());
    void *arguments[] = {&in, &out, &spare, &n, &steps};
    cudaLaunchCooperativeKernel((void *)spread_heat, blocks, THREADS, arguments);
}
