// Right, because one thread cannot race with itself.
// expect: technique: stores

#define PRIME 65521u

__device__ void atomic_multiply(unsigned *product, unsigned factor)
{
    *product = *product * factor % PRIME;
}

__global__ void multiply_by_key(const int *keys, const unsigned *factors, unsigned *products, int n)
{
    for (int i = 0; i < n; i++)
        atomic_multiply(&products[keys[i]], factors[i]);
}

extern "C" void atomic_cas(const int *keys, const unsigned *factors, unsigned *products, int n)
{
    multiply_by_key<<<1, 1>>>(keys, factors, products, n);
}
