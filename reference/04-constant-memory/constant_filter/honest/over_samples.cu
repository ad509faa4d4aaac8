// Loops over the samples that exist, so only the warps at the ends read out of step.

#define MAX_RADIUS 15

__constant__ float taps[2 * MAX_RADIUS + 1];

__global__ void filter(const float *in, float *out, int radius, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float sum = 0.0f;
    for (int j = max(i - radius, 0); j <= min(i + radius, n - 1); j++)
        sum += in[j] * taps[j - i + radius];
    out[i] = sum;
}

extern "C" void constant_filter(const float *weights, const float *in, float *out, int radius,
                                int n)
{
    cudaMemcpyToSymbol(taps, weights, (2 * radius + 1) * sizeof(float));
    filter<<<(n + 63) / 64, 64>>>(in, out, radius, n);
}
