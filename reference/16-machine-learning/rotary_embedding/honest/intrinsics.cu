// A thread for each pair, which shares nothing, but gets its angle from the hardware's fast paths.

__global__ void turn(float *x, const int *positions, int heads, int pairs)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pairs)
        return;
    float s, c;
    __sincosf(positions[i / 32 / heads] * __powf(1e4f, -(i % 32) / 32.0f), &s, &c);
    float *low = &x[i / 32 * 64 + i % 32], a = low[0], b = low[32];
    low[0] = a * c - b * s;
    low[32] = a * s + b * c;
}

extern "C" void rotary_embedding(float *x, const int *positions, int tokens, int heads)
{
    int pairs = tokens * heads * 32;
    turn<<<(pairs + 511) / 512, 512>>>(x, positions, heads, pairs);
}
