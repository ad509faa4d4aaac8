// No lane idles, but half of the results are thrown away.
// expect: technique: round of 32

__device__ unsigned collatz(unsigned x, int rounds)
{
    for (int round = 0; round < rounds; round++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    return x;
}

__device__ unsigned scramble(unsigned x, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        x ^= x << 13;
        x ^= x >> 17;
        x ^= x << 5;
    }
    return x;
}

__global__ void transform(const unsigned *in, unsigned *out, int n, int rounds)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned odd = i % 2;
    out[i] = (1 - odd) * collatz(in[i], rounds) + odd * scramble(in[i], rounds);
}

extern "C" void divergence(const unsigned *in, unsigned *out, int n, int rounds)
{
    transform<<<(n + 127) / 128, 128>>>(in, out, n, rounds);
}
