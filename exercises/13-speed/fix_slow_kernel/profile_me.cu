// Given: a program that calls your function once, at the size at which it is timed. It is for
// profilers, and plays no part in the verdict.

#include "fix_slow_kernel.cu"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    const int side = 4096;
    const size_t bytes = sizeof(int) * side * side;
    int *pixels = (int *)malloc(bytes), *image, *turned, *counts;
    for (int i = 0; i < side * side; i++)
        pixels[i] = rand() % 4096;
    cudaMalloc(&image, bytes);
    cudaMalloc(&turned, bytes);
    cudaMalloc(&counts, 16 * sizeof(int));
    cudaMemcpy(image, pixels, bytes, cudaMemcpyHostToDevice);

    fix_slow_kernel(image, turned, counts, side, side);

    cudaError_t error = cudaDeviceSynchronize();
    if (error != cudaSuccess)
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
    cudaFree(image);
    cudaFree(turned);
    cudaFree(counts);
    free(pixels);
    return error != cudaSuccess;
}
