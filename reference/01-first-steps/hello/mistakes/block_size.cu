// blockDim is the size of a block, not its number.
// expect: wrong-text

#include <stdio.h>

__global__ void greet(void)
{
    printf("Hello from block %u, thread %u\n", blockDim.x, threadIdx.x);
}

extern "C" void hello(int blocks, int threads)
{
    greet<<<blocks, threads>>>();
    cudaDeviceSynchronize();
}
