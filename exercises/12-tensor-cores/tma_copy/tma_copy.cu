// Copy a matrix with the copy engine. The lesson is in README.md.
#include "tma.cuh"

enum { BOX_ROWS = 32, BOX_COLS = 128 };

__global__ void copy_boxes(const __grid_constant__ CUtensorMap in,
                           const __grid_constant__ CUtensorMap out)
{
    // TODO: set up a barrier, load this block's box into shared memory, and wait for it.
    // TODO: store the box, and wait until the engine has read it.
}

extern "C" void tma_copy(const float *in, float *out, int rows, int cols)
{
    // TODO: encode a map of each matrix, and launch one thread for each box.
}
