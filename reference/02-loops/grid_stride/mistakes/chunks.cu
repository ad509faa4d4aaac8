// Right, but each thread has a contiguous chunk, so the lanes of a warp are far apart.
// expect: technique: sectors

__global__ void add_twice(const float *x, float *y, int n)
{
    int chunk = n / (gridDim.x * blockDim.x) + 1;
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * chunk;
    for (int i = first; i < min(first + chunk, n); i++)
        y[i] = 2.0f * x[i] + y[i];
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    add_twice<<<blocks, threads>>>(x, y, n);
}
