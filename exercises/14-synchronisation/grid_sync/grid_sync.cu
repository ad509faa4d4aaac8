// Spread heat round a long ring, with every step in one launch. The lesson is in README.md.

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum { THREADS = 256 };

__device__ float next_heat(const float *ring, int i, int n)
{
    return (ring[i == 0 ? n - 1 : i - 1] + 2.0f * ring[i] + ring[i == n - 1 ? 0 : i + 1]) / 4.0f;
}

__global__ void spread_heat(const float *in, float *out, float *spare, int n, int steps)
{
    // TODO: take all the steps, back and forth between the arrays, and end in out.
}

extern "C" void grid_sync(const float *in, float *out, float *spare, int n, int steps)
{
    // TODO: find out how many blocks fit on the GPU, and launch cooperatively.
}
