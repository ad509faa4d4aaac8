// One thread per element. Neighbouring threads touch neighbouring floats, so the GPU moves them
// in a few wide transfers, and the kernel runs as fast as memory can feed it.

__global__ void add_kernel(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) // the last block may reach past the end
        c[i] = a[i] + b[i];
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    if (n == 0) // a grid of no blocks is an error
        return;

    const int threads = 256;
    int blocks = (n + threads - 1) / threads; // n / threads, rounded up
    add_kernel<<<blocks, threads>>>(a, b, c, n);
}
