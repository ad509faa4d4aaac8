// The shares never leave the GPU. The two launches and the copy between them are queued in order,
// so the device goes from one to the next without waiting for a round trip through the host.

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
    cudaMemcpyToSymbol(shares, scratch, bytes, 0, cudaMemcpyDeviceToDevice);
    blend<<<(n + 255) / 256, 256>>>(tracks, mix, count, n);

    cudaFree(scratch); // waits for the work that uses it
}
