// One load at a time, but of sixteen bytes. A second launch does the last few elements.

__global__ void by_fours(const float4 *in, float4 *out, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float4 v = in[i];
        out[i] = make_float4(fmaxf(v.x, 0), fmaxf(v.y, 0), fmaxf(v.z, 0), fmaxf(v.w, 0));
    }
}

__global__ void the_rest(const float *in, float *out)
{
    out[threadIdx.x] = in[threadIdx.x] > 0 ? in[threadIdx.x] : 0;
}

extern "C" void latency_hiding(const float *in, float *out, int n)
{
    by_fours<<<132, 256>>>((const float4 *)in, (float4 *)out, n / 4);
    if (n % 4)
        the_rest<<<1, n % 4>>>(in + n / 4 * 4, out + n / 4 * 4);
}
