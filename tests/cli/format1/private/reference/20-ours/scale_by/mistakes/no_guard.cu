// The spare threads of the last block run past the end.
// expect: out-of-bounds

__global__ void double_elements(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 2.0f * in[i]; // <- here
}

extern "C" void scale_by(const float *in, float *out, int n)
{
    double_elements<<<(n + 255) / 256, 256>>>(in, out, n);
}
