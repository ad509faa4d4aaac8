// A grid of any fixed size is too small for some n.
// expect: unwritten: too few

__global__ void add_kernel(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    add_kernel<<<min(n / 1024 + 1, 1024), 1024>>>(a, b, c, n);
}
