// Each step runs only while all is well, and there is one way out.

__global__ void scale(float *values, float factor, size_t n)
{
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        values[i] *= factor;
}

extern "C" {
int call_from_c(const float *in, float factor, float *out, size_t n)
{
    float *values = NULL;
    size_t bytes = n * sizeof *values;
    cudaError_t status = cudaMalloc((void **)&values, bytes);
    if (!status)
        status = cudaMemcpy(values, in, bytes, cudaMemcpyHostToDevice);
    if (!status) {
        scale<<<n / 64 + 1, 64>>>(values, factor, n);
        status = cudaDeviceSynchronize();
    }
    if (!status)
        status = cudaMemcpy(out, values, bytes, cudaMemcpyDeviceToHost);
    cudaFree(values);
    return (int)status;
}
}
