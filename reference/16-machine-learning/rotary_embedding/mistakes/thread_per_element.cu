// Each thread overwrites what its partner, in another warp, has to read.
// expect: race

#define DIM 64
#define PAIRS (DIM / 2)
#define BASE 10000.0f

__global__ void rotate(float *x, const int *positions, int tokens, int heads)
{
    int token = blockIdx.x, pair = threadIdx.x % PAIRS;
    float angle = positions[token] * powf(BASE, -(float)pair / PAIRS);
    float sine, cosine;
    sincosf(angle, &sine, &cosine);

    for (int head = 0; head < heads; head++) {
        float *vector = x + (token * heads + head) * DIM;
        float partner = threadIdx.x < PAIRS ? -vector[pair + PAIRS] : vector[pair];
        vector[threadIdx.x] = vector[threadIdx.x] * cosine + partner * sine;
    }
}

extern "C" void rotary_embedding(float *x, const int *positions, int tokens, int heads)
{
    rotate<<<tokens, DIM>>>(x, positions, tokens, heads);
}
