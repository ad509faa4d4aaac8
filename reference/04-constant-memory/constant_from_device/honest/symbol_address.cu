// One thread fills a __device__ array, which is copied between the symbols' addresses.

#include "blend.h"

__device__ float result[MAX_TRACKS];

__global__ void normalize(const float *volumes, int count)
{
    float total = 0.0f;
    for (int k = 0; k < count; k++)
        total += volumes[k];
    for (int k = 0; k < count; k++)
        result[k] = volumes[k] * (1.0f / total);
}

extern "C" void constant_from_device(const float *volumes, const float *tracks, float *mix,
                                     int count, int n)
{
    void *from, *to;
    cudaGetSymbolAddress(&from, result);
    cudaGetSymbolAddress(&to, shares);
    normalize<<<1, 1>>>(volumes, count);
    cudaMemcpy(to, from, sizeof result, cudaMemcpyDeviceToDevice);
    blend<<<n / 64 + 1, 64>>>(tracks, mix, count, n);
}
