// Right, but it sizes the grid to the data instead of looping.
// expect: technique: was asked for

__global__ void add_twice(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = 2.0f * x[i] + y[i];
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    add_twice<<<n / threads + 1, threads>>>(x, y, n);
}
