// Right, but the shares make a detour through the host.
// expect: technique: detour through the host

#include "blend.h"

__global__ void normalize(const float *volumes, float *result, int count)
{
    float total = 0.0f;
    for (int k = 0; k < count; k++)
        total += volumes[k];
    result[threadIdx.x] = volumes[threadIdx.x] / total;
}

extern "C" void constant_from_device(const float *volumes, const float *tracks, float *mix,
                                     int count, int n)
{
    size_t bytes = count * sizeof(float);
    float *scratch;
    cudaMalloc(&scratch, bytes);

    normalize<<<1, count>>>(volumes, scratch, count);
    float on_host[MAX_TRACKS];
    cudaMemcpy(on_host, scratch, bytes, cudaMemcpyDeviceToHost);
    cudaMemcpyToSymbol(shares, on_host, bytes);
    blend<<<(n + 255) / 256, 256>>>(tracks, mix, count, n);

    cudaFree(scratch);
}
