// Multiply two matrices, with one thread for each element of c. The lesson is in README.md.

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: find this thread's row and column and, if they exist, compute that element of c.
}

extern "C" void matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: launch a two-dimensional grid that covers c.
}
