// Right, with a printf left in.

#include <cstdio>

__global__ void k(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = a[i] + b[i];
        printf("i=%d c=%f\n", i, c[i]);
    }
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    if (n)
        k<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
