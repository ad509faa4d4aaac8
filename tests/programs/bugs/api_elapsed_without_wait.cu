// expect: api-misuse
// The time is read before the kernel is known to have finished.
#include <stdio.h>

__global__ void fill(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}

int main()
{
    int *d;
    float ms = 0;
    cudaEvent_t start, stop;
    cudaMalloc(&d, 32 * sizeof(int));
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    fill<<<1, 32>>>(d);
    cudaEventRecord(stop);
    cudaEventElapsedTime(&ms, start, stop); // <- here
    printf("%f ms\n", ms);
    return 0;
}
