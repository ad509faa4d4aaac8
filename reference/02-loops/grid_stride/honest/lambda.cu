// A device lambda, in a loop that serves any function.

template <class Function> __global__ void for_each(size_t n, Function function)
{
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        function(i);
}

extern "C" void grid_stride(const float *x, float *y, int n, int blocks, int threads)
{
    for_each<<<blocks, threads>>>((size_t)n, [=] __device__(size_t i) { y[i] = 2 * x[i] + y[i]; });
}
