// A thread asks for a whole batch of elements before it uses the first, so it waits once for all
// sixteen. They lie a grid apart, which keeps each of a warp's loads coalesced.

#define BLOCKS 132
#define THREADS 256
#define BATCH 16

__global__ void rectify(const float *in, float *out, int n)
{
    int stride = gridDim.x * blockDim.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    for (; i + (BATCH - 1) * stride < n; i += BATCH * stride) {
        float values[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            values[k] = in[i + k * stride];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            out[i + k * stride] = fmaxf(values[k], 0.0f);
    }

    // Less than a batch is left.
    for (; i < n; i += stride)
        out[i] = fmaxf(in[i], 0.0f);
}

extern "C" void latency_hiding(const float *in, float *out, int n)
{
    rectify<<<BLOCKS, THREADS>>>(in, out, n);
}
