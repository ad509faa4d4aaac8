// Add 128-bit numbers with a carry chain. The lesson is in README.md.

// Adds b to *a and returns the carry out. x is the lowest word, w the highest.
__device__ unsigned add_128(uint4 *a, uint4 b)
{
    // TODO: one asm statement that passes the carry from word to word.
    return 0;
}

__global__ void add_all(const uint4 *a, const uint4 *b, uint4 *sums, unsigned *carries, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        uint4 sum = a[i];
        carries[i] = add_128(&sum, b[i]);
        sums[i] = sum;
    }
}

extern "C" void ptx_carry_chain(const uint4 *a, const uint4 *b, uint4 *sums, unsigned *carries,
                                int n)
{
    add_all<<<(n + 255) / 256, 256>>>(a, b, sums, carries, n);
}
