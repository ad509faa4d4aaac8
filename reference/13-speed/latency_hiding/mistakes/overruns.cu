// Only the first element of a batch is tested.
// expect: out-of-bounds

#define BLOCKS 132
#define THREADS 256
#define BATCH 16

__global__ void rectify(const float *in, float *out, int n)
{
    int stride = gridDim.x * blockDim.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    for (; i < n; i += BATCH * stride) {
        float values[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            values[k] = in[i + k * stride];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            out[i + k * stride] = fmaxf(values[k], 0.0f);
    }
}

extern "C" void latency_hiding(const float *in, float *out, int n)
{
    rectify<<<BLOCKS, THREADS>>>(in, out, n);
}
