// A warp for each token, and a lane for each pair. All of a token's heads turn by the same angles,
// so a lane works out one sine and one cosine, and then only multiplies. It owns both elements of
// its pair, which is what makes it safe to write them in place.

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
