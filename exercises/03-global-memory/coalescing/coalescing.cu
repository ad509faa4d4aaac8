// Add a vector to every row, wasting no sectors. The lesson is in README.md.

__global__ void add_bias(const float *in, const float *bias, float *out, int rows, int cols)
{
    // TODO: choose this thread's row and column so that a warp's accesses coalesce.
}

extern "C" void coalescing(const float *in, const float *bias, float *out, int rows, int cols)
{
    // TODO: launch add_bias.
}
