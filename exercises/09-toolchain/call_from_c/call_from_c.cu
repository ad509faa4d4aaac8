// Call CUDA from a C program. The lesson is in README.md.

__global__ void scale(float *values, float factor, size_t n)
{
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        values[i] *= factor;
}

// TODO: make this a function that C can call and rely on.
int call_from_c(const float *in, float factor, float *out, size_t n)
{
    return -1;
}
