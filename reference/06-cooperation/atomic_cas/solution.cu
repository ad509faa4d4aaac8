// Compare-and-swap turns any function into an atomic update. Nobody ever holds a lock: a swap
// fails only because another has succeeded, so some thread always makes progress. A failed swap
// returns the fresh value, which saves a load on each retry.

#define PRIME 65521u

// *product = *product * factor % PRIME, as one indivisible step.
__device__ void atomic_multiply(unsigned *product, unsigned factor)
{
    unsigned seen = *product, expected;
    do {
        expected = seen;
        seen = atomicCAS(product, expected, expected * factor % PRIME);
    } while (seen != expected);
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
