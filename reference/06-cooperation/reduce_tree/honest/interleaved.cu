// Neighbours pair up, in small blocks, and the launches repeat until one sum is left.

__global__ void pair_up(const float *in, float *out, int n)
{
    extern __shared__ float cells[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    cells[t] = i < n ? in[i] : 0.0f;
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        if (t % (2 * gap) == 0)
            cells[t] += cells[t + gap];
    }
    if (t == 0)
        out[blockIdx.x] = cells[0];
}

extern "C" void reduce_tree(const float *in, float *total, int n)
{
    float *scratch;
    cudaMalloc(&scratch, n * sizeof(float));
    float *next = scratch;
    for (; n > 64; in = next, next += n) {
        pair_up<<<(n + 63) / 64, 64, 64 * sizeof(float)>>>(in, next, n);
        n = (n + 63) / 64;
    }
    pair_up<<<1, 64, 64 * sizeof(float)>>>(in, total, n);
    cudaFree(scratch);
}
