// Blocks of one warp, a butterfly, and repeated launches in place of atomics.

__global__ void add_up(const float *in, float *out, int n)
{
    int i = blockIdx.x * 32 + threadIdx.x;
    float sum = i < n ? in[i] : 0.0f;
    for (int bit = 1; bit < 32; bit *= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, bit);
    if (threadIdx.x == 31)
        out[blockIdx.x] = sum;
}

extern "C" void reduce_shuffle(const float *in, float *out, int n)
{
    int blocks = (n + 31) / 32;
    if (blocks == 1) {
        add_up<<<1, 32>>>(in, out, n);
        return;
    }
    float *sums;
    cudaMalloc(&sums, blocks * sizeof(float));
    add_up<<<blocks, 32>>>(in, sums, n);
    reduce_shuffle(sums, out, blocks);
    cudaFree(sums);
}
