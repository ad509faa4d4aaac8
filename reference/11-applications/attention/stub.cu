// Attention without the score matrix. The lesson is in README.md.

#define DIM 32

__global__ void attend(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    // TODO: stream tiles of k and v past each query, keeping a running softmax.
}

extern "C" void attention(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    // TODO: launch.
}
