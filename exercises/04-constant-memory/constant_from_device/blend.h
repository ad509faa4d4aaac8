// What blend.cu offers to other files. This file is given: leave it as it is.
#ifndef BLEND_H
#define BLEND_H

#define MAX_TRACKS 32

extern __constant__ float shares[MAX_TRACKS];

// Needs a thread for each of the n samples. tracks has count rows of n.
__global__ void blend(const float *tracks, float *mix, int count, int n);

#endif
