// Right, but every thread loads its whole window from global memory.
// expect: technique: global

#define RADIUS 8
#define BLOCK 256

__global__ void window_sums(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float sum = 0.0f;
    for (int j = max(i - RADIUS, 0); j <= min(i + RADIUS, n - 1); j++)
        sum += in[j];
    out[i] = sum;
}

extern "C" void stencil_halo(const float *in, float *out, int n)
{
    window_sums<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(in, out, n);
}
