// Stepping by one block walks into the elements of the other blocks.
// expect: race

__global__ void add_twice(const float *x, float *y, int n)
{
    int stride = blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        y[i] = 2.0f * x[i] + y[i]; // <- here
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    add_twice<<<blocks, threads>>>(x, y, n);
}
