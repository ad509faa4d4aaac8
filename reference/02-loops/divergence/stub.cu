// Keep all the lanes of a warp busy. The lesson is in README.md.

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
    // TODO: collatz for the even elements and scramble for the odd ones, with no lanes idle.
}

extern "C" void divergence(const unsigned *in, unsigned *out, int n, int rounds)
{
    // TODO: launch transform.
}
