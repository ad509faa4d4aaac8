// Right, but only the first block does anything.
// expect: technique: busy threads

__global__ void add_twice(const float *x, float *y, int n)
{
    if (blockIdx.x == 0)
        for (int i = threadIdx.x; i < n; i += blockDim.x)
            y[i] += 2.0f * x[i];
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    add_twice<<<blocks, threads>>>(x, y, n);
}
