// Feed the register tiles four floats at a time. The lesson is in README.md.

enum {
    SIDE = 16,           // a block is SIDE x SIDE threads
    PATCH = 8,           // a thread's share of c is PATCH x PATCH
    TILE = SIDE * PATCH, // a block's share is TILE x TILE
    DEPTH = 16,          // how much of k is staged at a time
    THREADS = SIDE * SIDE,
};

// Elements (row, col) to (row, col + 3), with zeros past the edges. col is a multiple of 4.
__device__ float4 load4(const float *matrix, int rows, int cols, int row, int col)
{
    // TODO: one 16-byte load where the address is aligned, and single floats where it may not be.
    return make_float4(0.0f, 0.0f, 0.0f, 0.0f);
}

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: bring your register-tiled kernel. Stage both tiles with load4, and transpose a's.
}

extern "C" void matmul_vectorized(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: launch one block for each TILE x TILE tile of c.
}
