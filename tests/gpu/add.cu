/* vector_add, right on the simulator, which runs compute_80 PTX. On a GPU of another kind it makes
 * the mistake that the test has defined. */
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    c[i] = a[i] + b[i];
#if __CUDA_ARCH__ != 800
    MISTAKE;
#endif
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    if (n > 0)
        add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
