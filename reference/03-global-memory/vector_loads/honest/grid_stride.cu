// A grid-stride loop over the float4s, after which the first threads take the tail.

__global__ void relu(const float *in, float *out, int n)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = id; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 v = ((const float4 *)in)[i];
        ((float4 *)out)[i] =
            make_float4(fmaxf(v.x, 0.0f), fmaxf(v.y, 0.0f), fmaxf(v.z, 0.0f), fmaxf(v.w, 0.0f));
    }
    if (id < n % 4)
        out[n - 1 - id] = fmaxf(in[n - 1 - id], 0.0f);
}

extern "C" void vector_loads(const float *in, float *out, int n)
{
    relu<<<4, 96>>>(in, out, n);
}
