// Without extern "C", the name in the object file is not the one that C looks for.
// expect: missing-entry

__global__ void scale(float *values, float factor, size_t n)
{
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        values[i] *= factor;
}

static cudaError_t scale_through(float *buffer, const float *in, float factor, float *out, size_t n)
{
    cudaError_t error = cudaMemcpy(buffer, in, n * sizeof(float), cudaMemcpyHostToDevice);
    if (error != cudaSuccess)
        return error;

    cudaGetLastError();
    scale<<<128, 256>>>(buffer, factor, n);
    error = cudaGetLastError();
    if (error != cudaSuccess)
        return error;

    return cudaMemcpy(out, buffer, n * sizeof(float), cudaMemcpyDeviceToHost);
}

int call_from_c(const float *in, float factor, float *out, size_t n)
{
    if (n == 0)
        return cudaSuccess;

    float *buffer;
    cudaError_t error = cudaMalloc(&buffer, n * sizeof(float));
    if (error != cudaSuccess)
        return error;

    error = scale_through(buffer, in, factor, out, n);
    cudaFree(buffer);
    return error;
}
