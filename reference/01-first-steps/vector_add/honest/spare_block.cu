// One block more than n / 96 always covers n, and is never an empty grid.

__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = threadIdx.x + blockDim.x * blockIdx.x;
    if (i >= n)
        return;
    c[i] = b[i] + a[i];
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    add<<<n / 96 + 1, 96>>>(a, b, c, n);
    cudaDeviceSynchronize();
}
