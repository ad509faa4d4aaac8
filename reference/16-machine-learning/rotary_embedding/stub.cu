// Rotary position embedding. The lesson is in README.md.

#define DIM 64
#define PAIRS (DIM / 2)
#define BASE 10000.0f

__global__ void rotate(float *x, const int *positions, int tokens, int heads)
{
    // TODO: find an angle's sine and cosine once, and turn that pair in each of the token's heads.
}

extern "C" void rotary_embedding(float *x, const int *positions, int tokens, int heads)
{
    // TODO: launch a warp, or a block, for each token.
}
