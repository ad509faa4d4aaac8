// That hides the latency too, but the contract does not allow it.
// expect: technique: threads

#define BLOCKS 1056
#define THREADS 256

__global__ void rectify(const float *in, float *out, int n)
{
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        out[i] = fmaxf(in[i], 0.0f);
}

extern "C" void latency_hiding(const float *in, float *out, int n)
{
    rectify<<<BLOCKS, THREADS>>>(in, out, n);
}
