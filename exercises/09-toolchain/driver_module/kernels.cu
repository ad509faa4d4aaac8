// The module. It is compiled alone, with nvcc -ptx, and is never linked with your file.

extern "C" __global__ void square_values(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * in[i];
}

extern "C" __global__ void negate_values(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = -in[i];
}
