// Each block has a contiguous chunk, which its threads sweep side by side.

__global__ void add_twice(const float *x, float *y, int n)
{
    int chunk = n / gridDim.x + 1;
    int end = min(n, (int)(blockIdx.x + 1) * chunk);
    for (int i = blockIdx.x * chunk + threadIdx.x; i < end; i += blockDim.x)
        y[i] += x[i] + x[i];
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    add_twice<<<blocks, threads>>>(x, y, n);
}
