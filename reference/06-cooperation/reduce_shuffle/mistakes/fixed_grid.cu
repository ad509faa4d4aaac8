// A fixed grid: wrong for n = 100,000.
// expect: wrong-value

__global__ void sum(const float *in, float *out, int n)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    float v = i < n ? in[i] : 0;
    for (int d = 16; d; d /= 2)
        v += __shfl_down_sync(~0u, v, d);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, v);
}

extern "C" void reduce_shuffle(const float *in, float *out, int n)
{
    cudaMemset(out, 0, 4);
    sum<<<256, 256>>>(in, out, n);
}
