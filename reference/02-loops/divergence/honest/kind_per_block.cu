// Half of the blocks take the even elements, and the other half the odd ones.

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
    int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + blockIdx.y;
    if (i < n)
        out[i] = blockIdx.y == 0 ? collatz(in[i], rounds) : scramble(in[i], rounds);
}

extern "C" void divergence(const unsigned *in, unsigned *out, int n, int rounds)
{
    transform<<<dim3(n / 256 + 1, 2), 128>>>(in, out, n, rounds);
}
