// Causal attention, with several heads. The lesson is in README.md.

#define DIM 32

__global__ void attend(const float *q, const float *k, const float *v, float *out, int n, int heads)
{
    // TODO: start from your attention kernel. Pick a head, mask the future, and stop early.
}

extern "C" void attention_causal(const float *q, const float *k, const float *v, float *out, int n,
                                 int heads)
{
    // TODO: launch a block for each head and each run of queries.
}
