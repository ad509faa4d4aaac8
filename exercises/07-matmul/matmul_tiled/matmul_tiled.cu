// Multiply matrices through tiles in shared memory. The lesson is in README.md.

enum { TILE = 16 };

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: declare a shared tile for a and one for b.
    // TODO: for each stretch of k: load both tiles, wait, add up their products, wait again.
    // TODO: store this thread's element of c, if it exists.
}

extern "C" void matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: launch one block of TILE x TILE threads for each tile of c.
}
