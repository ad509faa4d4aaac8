// Make room for more warps. The lesson is in README.md.

#define BLOCK 32
#define MAX_RADIUS 6000

// TODO: this is right, but how many of its warps fit on an SM?
__global__ void window_max(const float *in, float *out, int n, int radius)
{
    __shared__ float tile[BLOCK + 2 * MAX_RADIUS];

    int first = blockIdx.x * BLOCK;
    for (int t = threadIdx.x; t < BLOCK + 2 * radius; t += BLOCK) {
        int at = first - radius + t;
        tile[t] = at >= 0 && at < n ? in[at] : -INFINITY;
    }
    __syncthreads();

    float largest = -INFINITY;
    for (int k = 0; k <= 2 * radius; k++)
        largest = fmaxf(largest, tile[threadIdx.x + k]);
    if (first + threadIdx.x < n)
        out[first + threadIdx.x] = largest;
}

extern "C" void occupancy(const float *in, float *out, int n, int radius)
{
    window_max<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(in, out, n, radius);
}
