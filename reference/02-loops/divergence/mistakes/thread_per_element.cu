// Right, but every warp is split down the middle.
// expect: technique: active lanes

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
    if (i % 2 == 0)
        out[i] = collatz(in[i], rounds);
    else
        out[i] = scramble(in[i], rounds);
}

extern "C" void divergence(const unsigned *in, unsigned *out, int n, int rounds)
{
    transform<<<(n + 127) / 128, 128>>>(in, out, n, rounds);
}
