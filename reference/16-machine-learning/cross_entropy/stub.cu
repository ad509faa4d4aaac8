// The cross-entropy loss and its gradient. The lesson is in README.md.

#include <float.h>

#define IGNORED (-1)

__global__ void score_rows(const float *logits, const int *labels, float *losses, float *gradients,
                           int rows, int cols)
{
    // TODO: one pass for the row's maximum and sum, and one for its gradient.
}

extern "C" void cross_entropy(const float *logits, const int *labels, float *losses,
                              float *gradients, int rows, int cols)
{
    // TODO: launch a warp, or a block, for each row.
}
