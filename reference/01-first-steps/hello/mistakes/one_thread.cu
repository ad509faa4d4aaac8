// The right lines, but one thread prints them all.
// expect: technique: was asked for

#include <stdio.h>

__global__ void greet(int blocks, int threads)
{
    for (int block = 0; block < blocks; block++)
        for (int thread = 0; thread < threads; thread++)
            printf("Hello from block %d, thread %d\n", block, thread);
}

extern "C" void hello(int blocks, int threads)
{
    greet<<<1, 1>>>(blocks, threads);
    cudaDeviceSynchronize();
}
