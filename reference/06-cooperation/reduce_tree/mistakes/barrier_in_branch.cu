// Only the threads that add reach the barrier.
// expect: barrier

#define BLOCK 256
#define MAX_BLOCKS 1024

__global__ void block_sums(const float *in, float *sums, int n)
{
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;

    float sum = 0.0f;
    for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
        sum += in[i];
    partial[t] = sum;
    __syncthreads();

    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (t < half) {
            partial[t] += partial[t + half];
            __syncthreads();
        }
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
