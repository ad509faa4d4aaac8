// The grid is capped at an old limit, with no loop to make up for it.
// expect: unwritten

__global__ void relu(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int first = 4 * i;
    if (first + 4 <= n) {
        float4 v = ((const float4 *)in)[i];
        v.x = fmaxf(v.x, 0.0f);
        v.y = fmaxf(v.y, 0.0f);
        v.z = fmaxf(v.z, 0.0f);
        v.w = fmaxf(v.w, 0.0f);
        ((float4 *)out)[i] = v;
    } else {
        for (int k = first; k < n; k++)
            out[k] = fmaxf(in[k], 0.0f);
    }
}

extern "C" void vector_loads(const float *in, float *out, int n)
{
    int threads = (n + 3) / 4;
    relu<<<min((threads + 255) / 256, 65535), 256>>>(in, out, n);
}
