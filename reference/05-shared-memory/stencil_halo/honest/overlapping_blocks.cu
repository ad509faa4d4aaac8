// Every thread loads one element, and those in the halo compute nothing.

#define RADIUS 8
#define BLOCK 64
#define OUTPUTS (BLOCK - 2 * RADIUS)

__global__ void window_sums(const float *in, float *out, int n)
{
    __shared__ float tile[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * OUTPUTS + t - RADIUS;
    tile[t] = i >= 0 && i < n ? in[i] : 0.0f;
    __syncthreads();
    if (t < RADIUS || t >= BLOCK - RADIUS || i >= n)
        return;
    float sum = tile[t];
    for (int k = 1; k <= RADIUS; k++)
        sum += tile[t - k] + tile[t + k];
    out[i] = sum;
}

extern "C" void stencil_halo(const float *in, float *out, int n)
{
    window_sums<<<(n + OUTPUTS - 1) / OUTPUTS, BLOCK>>>(in, out, n);
}
