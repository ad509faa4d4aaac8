// Attention for one new token of each sequence, over a paged cache. The lesson is in README.md.

#define DIM 64
#define PAGE 16

__global__ void attend_chunks(const float *q, const float *keys, const float *values,
                              const int *table, const int *lengths, float *workspace, int width)
{
    // TODO: leave one chunk's maximum, sum and mix in the workspace.
}

__global__ void merge_chunks(const float *workspace, const int *lengths, float *out, int width)
{
    // TODO: merge a sequence's chunks, and divide.
}

extern "C" void attention_decode(const float *q, const float *keys, const float *values,
                                 const int *table, const int *lengths, float *out, float *workspace,
                                 int sequences, int width)
{
    // TODO: launch a warp, or a block, for each chunk of each sequence. Then merge.
}
