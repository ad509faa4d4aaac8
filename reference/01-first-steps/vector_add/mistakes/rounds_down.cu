// Integer division drops the partial block.
// expect: unwritten

__global__ void add_kernel(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    if (n > 0)
        add_kernel<<<max(n / 256, 1), 256>>>(a, b, c, n);
}
