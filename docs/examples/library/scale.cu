/* A kernel behind a C function, for programs that know nothing of CUDA C++. */

__global__ void scale_kernel(float *values, float factor, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] *= factor;
}

/* Multiplies n > 0 values in device memory, and returns a cudaError_t. */
extern "C" int scale(float *values, float factor, int n)
{
    scale_kernel<<<(n + 255) / 256, 256>>>(values, factor, n);
    return cudaGetLastError();
}
