// The table has no room for the middle weight of the widest filter.
// expect: out-of-bounds

#define MAX_RADIUS 15

__constant__ float taps[2 * MAX_RADIUS];

__global__ void filter(const float *in, float *out, int radius, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float sum = 0.0f;
    for (int k = 0; k <= 2 * radius; k++) {
        int j = i + k - radius;
        if (j >= 0 && j < n)
            sum += taps[k] * in[j];
    }
    out[i] = sum;
}

extern "C" void constant_filter(const float *weights, const float *in, float *out, int radius,
                                int n)
{
    cudaMemcpyToSymbol(taps, weights, (2 * radius + 1) * sizeof(float)); // <- here
    filter<<<(n + 255) / 256, 256>>>(in, out, radius, n);
}
