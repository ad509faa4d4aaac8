// Give each thread a patch of c, held in registers. The lesson is in README.md.

enum {
    SIDE = 16,           // a block is SIDE x SIDE threads
    PATCH = 8,           // a thread's share of c is PATCH x PATCH
    TILE = SIDE * PATCH, // a block's share is TILE x TILE
    DEPTH = 8,           // how much of k is staged at a time
    THREADS = SIDE * SIDE,
};

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: stage TILE x DEPTH of a and DEPTH x TILE of b; each thread loads several elements.
    // TODO: for each step of DEPTH, load PATCH values of each, and add all of their products.
    // TODO: store the parts of the patch that lie inside c.
}

extern "C" void matmul_register_tiles(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: launch one block for each TILE x TILE tile of c.
}
