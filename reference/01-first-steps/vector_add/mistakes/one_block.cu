// A block holds at most 1024 threads.
// expect: launch-config

__global__ void add_kernel(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    if (n > 0)
        add_kernel<<<1, n>>>(a, b, c, n); // <- here
}
