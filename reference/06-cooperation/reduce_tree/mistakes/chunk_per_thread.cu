// Each thread adds a chunk of its own, so no two lanes share a sector.
// expect: technique: sectors

#define BLOCK 256
#define MAX_BLOCKS 16

__global__ void block_sums(const float *in, float *sums, int n)
{
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;

    float sum = 0.0f;
    int chunk = (n - 1) / (gridDim.x * BLOCK) + 1, first = (blockIdx.x * BLOCK + t) * chunk;
    for (int i = first; i < min(first + chunk, n); i++)
        sum += in[i];
    partial[t] = sum;
    __syncthreads();

    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

extern "C" void reduce_tree(const float *in, float *total, int n)
{
    int blocks = min((n + BLOCK - 1) / BLOCK, MAX_BLOCKS);
    float *sums;
    cudaMalloc(&sums, blocks * sizeof(float));

    block_sums<<<blocks, BLOCK>>>(in, sums, n);
    block_sums<<<1, BLOCK>>>(sums, total, blocks);
    cudaFree(sums);
}
