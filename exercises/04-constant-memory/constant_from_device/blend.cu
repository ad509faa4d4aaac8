// The one definition of shares, and the kernel that reads it. This file is given: leave it as it
// is.

#include "blend.h"

__constant__ float shares[MAX_TRACKS];

__global__ void blend(const float *tracks, float *mix, int count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float sum = 0.0f;
    for (int k = 0; k < count; k++)
        sum += shares[k] * tracks[k * n + i];
    mix[i] = sum;
}
