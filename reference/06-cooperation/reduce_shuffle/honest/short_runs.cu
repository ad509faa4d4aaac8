// Each thread adds a few neighbouring elements, one by one.

enum { WARP = 32, THREADS = 256, RUN = 16 };

__global__ void add_up(const float *in, float *out, int n)
{
    int first = (blockIdx.x * THREADS + threadIdx.x) * RUN;
    float sum = 0.0f;
    for (int i = first; i < min(first + RUN, n); i++)
        sum += in[i];
    for (int distance = 1; distance < WARP; distance *= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    if (threadIdx.x % WARP == 0)
        atomicAdd(out, sum);
}

extern "C" void reduce_shuffle(const float *in, float *out, int n)
{
    cudaMemset(out, 0, sizeof *out);
    add_up<<<(n - 1) / (THREADS * RUN) + 1, THREADS>>>(in, out, n);
}
