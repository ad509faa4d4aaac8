// Keep many loads in flight. The lesson is in README.md.

#define BLOCKS 132
#define THREADS 256

// TODO: this is right, but each thread waits for one load at a time.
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
