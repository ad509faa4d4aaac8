// A token's place in the batch is not its place in its text.
// expect: wrong-value

#define DIM 64
#define PAIRS (DIM / 2)
#define BASE 10000.0f
#define TOKENS_PER_BLOCK 4

__global__ void rotate(float *x, const int *positions, int tokens, int heads)
{
    int token = blockIdx.x * TOKENS_PER_BLOCK + threadIdx.y, pair = threadIdx.x;
    if (token >= tokens)
        return;

    float angle = token * powf(BASE, -(float)pair / PAIRS);
    float sine, cosine;
    sincosf(angle, &sine, &cosine);

    for (int head = 0; head < heads; head++) {
        float *vector = x + (token * heads + head) * DIM;
        float a = vector[pair], b = vector[pair + PAIRS];
        vector[pair] = a * cosine - b * sine;
        vector[pair + PAIRS] = a * sine + b * cosine;
    }
}

extern "C" void rotary_embedding(float *x, const int *positions, int tokens, int heads)
{
    int blocks = (tokens + TOKENS_PER_BLOCK - 1) / TOKENS_PER_BLOCK;
    rotate<<<blocks, dim3(PAIRS, TOKENS_PER_BLOCK)>>>(x, positions, tokens, heads);
}
