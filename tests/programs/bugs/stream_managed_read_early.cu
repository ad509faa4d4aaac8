// expect: stream-order
// A launch returns at once, and the host reads the managed total straight after it.
#include <stdio.h>

__managed__ int total;

__global__ void count()
{
    atomicAdd(&total, 1);
}

int main()
{
    count<<<4, 32>>>();
    printf("%d\n", total); // <- here
    return 0;
}
