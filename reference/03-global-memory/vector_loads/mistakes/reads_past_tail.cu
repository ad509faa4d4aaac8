// The last float4 reaches past the end.
// expect: out-of-bounds

__global__ void relu(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int first = 4 * i;
    if (first < n) {
        float4 v = ((const float4 *)in)[i]; // <- here
        v.x = fmaxf(v.x, 0.0f);
        v.y = fmaxf(v.y, 0.0f);
        v.z = fmaxf(v.z, 0.0f);
        v.w = fmaxf(v.w, 0.0f);
        ((float4 *)out)[i] = v;
    }
}

extern "C" void vector_loads(const float *in, float *out, int n)
{
    int threads = (n + 3) / 4;
    relu<<<(threads + 255) / 256, 256>>>(in, out, n);
}
