// A thread may read parts of the tile that are not loaded yet.
// expect: race

#define RADIUS 8
#define BLOCK 256

__global__ void window_sums(const float *in, float *out, int n)
{
    __shared__ float tile[BLOCK + 2 * RADIUS];
    int start = blockIdx.x * BLOCK;

    for (int j = threadIdx.x; j < BLOCK + 2 * RADIUS; j += BLOCK) {
        int from = start - RADIUS + j;
        tile[j] = from >= 0 && from < n ? in[from] : 0.0f;
    }

    int i = start + threadIdx.x;
    if (i < n) {
        float sum = 0.0f;
        for (int k = 0; k <= 2 * RADIUS; k++)
            sum += tile[threadIdx.x + k];
        out[i] = sum;
    }
}

extern "C" void stencil_halo(const float *in, float *out, int n)
{
    window_sums<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(in, out, n);
}
