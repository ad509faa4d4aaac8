// expect: launch-config
// Blocks and threads have changed places, which works until n is large. Nothing is checked.
__global__ void zero(float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] = 0;
}

int main()
{
    int n = 1 << 18, threads = 128;
    float *x;
    cudaMalloc(&x, n * sizeof *x);
    zero<<<threads, n / threads>>>(x, n); // <- here
    cudaDeviceSynchronize();
    return 0;
}
