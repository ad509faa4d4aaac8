// An update whose swap fails is lost.
// expect: wrong-value

#define PRIME 65521u

__device__ void atomic_multiply(unsigned *product, unsigned factor)
{
    unsigned expected = *product;
    atomicCAS(product, expected, expected * factor % PRIME);
}

__global__ void multiply_by_key(const int *keys, const unsigned *factors, unsigned *products, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomic_multiply(&products[keys[i]], factors[i]);
}

extern "C" void atomic_cas(const int *keys, const unsigned *factors, unsigned *products, int n)
{
    multiply_by_key<<<(n + 255) / 256, 256>>>(keys, factors, products, n);
}
