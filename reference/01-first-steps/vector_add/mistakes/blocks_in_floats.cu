// A float cannot hold a large n, so the grid comes out a block short.
// expect: unwritten: too few

#include <math.h>

__global__ void add_kernel(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    if (n > 0)
        add_kernel<<<(int)ceilf(n / 256.0f), 256>>>(a, b, c, n); // <- here
}
