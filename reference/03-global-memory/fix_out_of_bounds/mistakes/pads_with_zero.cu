// A missing neighbour counts as 0, which beats negative inputs.
// expect: wrong-value

#define RADIUS 2

__global__ void moving_max(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float window[2 * RADIUS + 1];
    for (int k = -RADIUS; k <= RADIUS; k++)
        window[k + RADIUS] = i + k >= 0 && i + k < n ? in[i + k] : 0.0f;

    float largest = window[0];
    for (int k = 1; k <= 2 * RADIUS; k++)
        largest = fmaxf(largest, window[k]);
    out[i] = largest;
}

extern "C" void fix_out_of_bounds(const float *in, float *out, int n)
{
    moving_max<<<(n + 127) / 128, 128>>>(in, out, n);
}
