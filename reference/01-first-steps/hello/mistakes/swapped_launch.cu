// The number of blocks comes first.
// expect: wrong-text

#include <stdio.h>

__global__ void greet(void)
{
    printf("Hello from block %u, thread %u\n", blockIdx.x, threadIdx.x);
}

extern "C" void hello(int blocks, int threads)
{
    greet<<<threads, blocks>>>();
    cudaDeviceSynchronize();
}
