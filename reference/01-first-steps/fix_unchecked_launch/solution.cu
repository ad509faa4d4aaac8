// A launch can fail when it starts or while it runs, and each needs its own question. Asking the
// first is nearly free. The second stalls the host, so a long pipeline asks it once, at the end.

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

    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        return error;
    return cudaDeviceSynchronize();
}
