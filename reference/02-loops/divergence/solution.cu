// Each thread takes one element of each kind, so a whole warp is in collatz together, and then in
// scramble together. With a thread per element, half of the lanes would idle through each loop.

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
    // These guards can split only the one warp that straddles the end of the array.
    if (even < n)
        out[even] = collatz(in[even], rounds);
    if (odd < n)
        out[odd] = scramble(in[odd], rounds);
}

extern "C" void divergence(const unsigned *in, unsigned *out, int n, int rounds)
{
    int pairs = (n + 1) / 2;
    transform<<<(pairs + 127) / 128, 128>>>(in, out, n, rounds);
}
