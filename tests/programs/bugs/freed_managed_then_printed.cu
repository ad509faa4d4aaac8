// expect: use-after-free
// The result is printed after the clean-up.
#include <stdio.h>

__global__ void answer(int *out)
{
    *out = 42;
}

int main()
{
    int *result;
    cudaMallocManaged(&result, sizeof *result);
    answer<<<1, 1>>>(result);
    cudaFree(result);
    printf("%d\n", *result); // <- here
    return 0;
}
