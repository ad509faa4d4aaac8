// Right, but every head works out the same sines and cosines again.
// expect: technique: instructions

#define DIM 64
#define PAIRS (DIM / 2)
#define BASE 10000.0f
#define TOKENS_PER_BLOCK 4

__global__ void rotate(float *x, const int *positions, int tokens, int heads)
{
    int token = blockIdx.x * TOKENS_PER_BLOCK + threadIdx.y, pair = threadIdx.x;
    if (token >= tokens)
        return;

    float angle = positions[token] * powf(BASE, -(float)pair / PAIRS);
    float sine, cosine;
    sincosf(angle, &sine, &cosine);

    int head = blockIdx.y;
    float *vector = x + (token * heads + head) * DIM;
    float a = vector[pair], b = vector[pair + PAIRS];
    vector[pair] = a * cosine - b * sine;
    vector[pair + PAIRS] = a * sine + b * cosine;
}

extern "C" void rotary_embedding(float *x, const int *positions, int tokens, int heads)
{
    int blocks = (tokens + TOKENS_PER_BLOCK - 1) / TOKENS_PER_BLOCK;
    rotate<<<dim3(blocks, heads), dim3(PAIRS, TOKENS_PER_BLOCK)>>>(x, positions, tokens, heads);
}
