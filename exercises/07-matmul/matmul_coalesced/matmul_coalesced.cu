// Lay each warp along a row of c. The lesson is in README.md.

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: one element of c for each thread, with the lanes of a warp in neighbouring columns.
}

extern "C" void matmul_coalesced(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO: launch a grid that covers c, with x and y as the kernel uses them.
}
