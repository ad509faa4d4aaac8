// Each thread takes one element, so the second round adds only the first 1024 blocks' sums.
// expect: wrong-value

#define BLOCK 1024

__global__ void block_sums(const float *in, float *sums, int n)
{
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;

    int i = blockIdx.x * BLOCK + t;
    partial[t] = i < n ? in[i] : 0.0f;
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
    int blocks = (n + BLOCK - 1) / BLOCK;
    float *sums;
    cudaMalloc(&sums, blocks * sizeof(float));

    block_sums<<<blocks, BLOCK>>>(in, sums, n);
    block_sums<<<1, BLOCK>>>(sums, total, blocks);
    cudaFree(sums);
}
