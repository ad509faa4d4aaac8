// Right, but four loads of a float are not one load of a float4.
// expect: technique: global loads

__global__ void relu(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int first = 4 * i;
    for (int k = first; k < min(first + 4, n); k++)
        out[k] = fmaxf(in[k], 0.0f);
}

extern "C" void vector_loads(const float *in, float *out, int n)
{
    int threads = (n + 3) / 4;
    relu<<<(threads + 255) / 256, 256>>>(in, out, n);
}
