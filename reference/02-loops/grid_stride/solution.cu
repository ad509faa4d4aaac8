// The grid sweeps the array like one wide brush. On every trip a warp touches 32 neighbouring
// floats, so memory is used as efficiently as with one thread per element.

__global__ void add_twice(const float *x, float *y, int n)
{
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        y[i] = 2.0f * x[i] + y[i];
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    add_twice<<<blocks, threads>>>(x, y, n);
}
