// Fill another file's constant table from the device. The lesson is in README.md.

#include "blend.h"

__global__ void normalize(const float *volumes, float *result, int count)
{
    // TODO: store one track's share of the total volume in result.
}

extern "C" void constant_from_device(const float *volumes, const float *tracks, float *mix,
                                     int count, int n)
{
    // TODO: compute the shares on the device, and move them into `shares`.
    blend<<<(n + 255) / 256, 256>>>(tracks, mix, count, n);
}
