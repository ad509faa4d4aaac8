// It reports a refused launch, and leaves the waiting to its caller.

__global__ void square(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * in[i];
}

extern "C" int fix_unchecked_launch(const float *in, float *out, int n, int threads)
{
    if (n == 0)
        return cudaSuccess;
    int blocks = (n + threads - 1) / threads;
    square<<<blocks, threads>>>(in, out, n);

    return cudaGetLastError();
}
