// Cover any array with any grid. The lesson is in README.md.

__global__ void add_twice(const float *x, float *y, int n)
{
    // TODO: y[i] = 2 * x[i] + y[i] for every i below n, however small the grid is.
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    add_twice<<<blocks, threads>>>(x, y, n);
}
