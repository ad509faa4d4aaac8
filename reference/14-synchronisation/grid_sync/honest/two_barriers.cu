// A block for each multiprocessor at most, and a copy back in place of an exchange of roles.

#include <cooperative_groups.h>

__global__ void heat(const float *in, float *out, float *spare, int n, int steps)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    for (int i = first; i < n; i += stride)
        out[i] = in[i];
    while (steps--) {
        cooperative_groups::this_grid().sync();
        for (int i = first; i < n; i += stride)
            spare[i] = 0.25f * (out[(i + n - 1) % n] + out[(i + 1) % n]) + 0.5f * out[i];
        cooperative_groups::this_grid().sync();
        for (int i = first; i < n; i += stride)
            out[i] = spare[i];
    }
}

extern "C" void grid_sync(const float *in, float *out, float *spare, int n, int steps)
{
    cudaDeviceProp gpu;
    cudaGetDeviceProperties(&gpu, 0);
    void *arguments[] = {&in, &out, &spare, &n, &steps};
    cudaLaunchCooperativeKernel((void *)heat, min(gpu.multiProcessorCount, n / 512 + 1), 128,
                                arguments);
}
