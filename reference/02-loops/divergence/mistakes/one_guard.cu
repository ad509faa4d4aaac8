// When n is odd, the last pair has no second element.
// expect: out-of-bounds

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
    int even = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
    int odd = even + 1;
    if (even < n) {
        out[even] = collatz(in[even], rounds);
        out[odd] = scramble(in[odd], rounds); // <- here
    }
}

extern "C" void divergence(const unsigned *in, unsigned *out, int n, int rounds)
{
    int pairs = (n + 1) / 2;
    transform<<<(pairs + 127) / 128, 128>>>(in, out, n, rounds);
}
