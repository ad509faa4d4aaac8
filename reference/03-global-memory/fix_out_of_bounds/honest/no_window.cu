// Loops over just the neighbours that exist.

#define RADIUS 2

__global__ void moving_max(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float largest = -INFINITY;
    for (int j = max(i - RADIUS, 0); j <= min(i + RADIUS, n - 1); j++)
        largest = fmaxf(largest, in[j]);
    out[i] = largest;
}

extern "C" void fix_out_of_bounds(const float *in, float *out, int n)
{
    moving_max<<<(n + 127) / 128, 128>>>(in, out, n);
}
