// With nothing to do, it launches no blocks, which is an error.
// expect: launch-config

__global__ void square(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * in[i];
}

extern "C" int fix_unchecked_launch(const float *in, float *out, int n, int threads)
{
    int blocks = (n + threads - 1) / threads;
    square<<<blocks, threads>>>(in, out, n); // <- here

    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        return error;
    return cudaDeviceSynchronize();
}
