// A launch stands in for two nested loops, over blocks and over threads. All their iterations may
// run at once, so the lines come in no fixed order.

#include <stdio.h>

__global__ void greet(void)
{
    printf("Hello from block %u, thread %u\n", blockIdx.x, threadIdx.x);
}

extern "C" void hello(int blocks, int threads)
{
    greet<<<blocks, threads>>>();
    cudaDeviceSynchronize(); // waits for the kernel, and delivers what it printed
}
