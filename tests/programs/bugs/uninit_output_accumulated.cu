// expect: uninitialized
// cudaMalloc does not clear the bins.
#include <stdio.h>

__global__ void count(int *bins)
{
    atomicAdd(&bins[threadIdx.x % 4], 1); // <- here
}

int main()
{
    int h[4], *bins;
    cudaMalloc(&bins, sizeof h);
    count<<<1, 64>>>(bins);
    cudaMemcpy(h, bins, sizeof h, cudaMemcpyDeviceToHost);
    printf("%d\n", h[0]);
    return 0;
}
