// Shuffles need no barrier, but the warps' sums still do.
// expect: race

__device__ float warp_sum(float value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

__global__ void add_up(const float *in, float *out, int n)
{
    __shared__ float warp_sums[8];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = warp_sum(i < n ? in[i] : 0.0f);
    if (threadIdx.x % 32 == 0)
        warp_sums[threadIdx.x / 32] = sum;

    if (threadIdx.x < 32) {
        sum = warp_sum(threadIdx.x < 8 ? warp_sums[threadIdx.x] : 0.0f);
        if (threadIdx.x == 0)
            atomicAdd(out, sum);
    }
}

extern "C" void reduce_shuffle(const float *in, float *out, int n)
{
    cudaMemset(out, 0, sizeof(float));
    add_up<<<(n + 255) / 256, 256>>>(in, out, n);
}
