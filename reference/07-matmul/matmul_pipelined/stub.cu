// Fetch the next tiles while multiplying these. The lesson is in README.md.
#include "async_copy.cuh"

enum {
    SIDE = 16,           // a block is SIDE x SIDE threads
    PATCH = 8,           // a thread's share of c is PATCH x PATCH
    TILE = SIDE * PATCH, // a block's share is TILE x TILE
    DEPTH = 16,          // how much of k is staged at a time
    THREADS = SIDE * SIDE,
};

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: declare two buffers for each tile, and start the copies of the first tiles.
    // TODO: for each tile: wait for it, start the copies of the next, and then multiply.
    // TODO: store the patch.
}

extern "C" void matmul_pipelined(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: launch one block for each TILE x TILE tile of c.
}
