// Prints ints, and launches with dim3.

#include <stdio.h>

__global__ void greet(void)
{
    int block = blockIdx.x, thread = threadIdx.x;
    printf("%s block %d, thread %d\n", "Hello from", block, thread);
}

extern "C" void hello(int blocks, int threads)
{
    greet<<<dim3(blocks), dim3(threads)>>>();
    cudaDeviceSynchronize();
}
