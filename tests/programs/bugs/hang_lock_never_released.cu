// expect: hang
// with: --timeout 1
// prints: block 0 has the lock
// The first block returns with the lock still held.
#include <stdio.h>

__device__ int lock;

__global__ void enter()
{
    while (atomicCAS(&lock, 0, 1) != 0) { // <- here
    }
    printf("block %d has the lock\n", blockIdx.x);
    if (blockIdx.x == 0)
        return;
    atomicExch(&lock, 0);
}

int main()
{
    enter<<<2, 1>>>();
    return cudaDeviceSynchronize();
}
