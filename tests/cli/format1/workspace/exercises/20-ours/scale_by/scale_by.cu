// One thread per element, so that a warp's accesses coalesce.

__global__ void double_elements(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 2.0f * in[i];
}

extern "C" void scale_by(const float *in, float *out, int n)
{
    double_elements<<<(n + 255) / 256, 256>>>(in, out, n);
}
