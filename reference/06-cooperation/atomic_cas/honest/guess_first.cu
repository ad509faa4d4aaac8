// A grid-stride loop, with a first guess of 0 in place of a read.

__global__ void update(const int *keys, const unsigned *factors, unsigned *products, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned guess = 0;
        for (;;) {
            unsigned found = atomicCAS(products + keys[i], guess, guess * factors[i] % 65521);
            if (found == guess)
                break;
            guess = found;
        }
    }
}

extern "C" void atomic_cas(const int *keys, const unsigned *factors, unsigned *products, int n)
{
    update<<<4, 64>>>(keys, factors, products, n);
}
