// The blocks add to the total as they finish, so its rounding depends on their order.
// expect: wrong-value: another order

enum { WARP = 32, THREADS = 512, MAX_BLOCKS = 2048 };

__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

__device__ float block_sum(float value)
{
    __shared__ float warp_sums[THREADS / WARP];

    value = warp_sum(value);
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = value;
    __syncthreads();

    if (threadIdx.x < WARP)
        value = warp_sum(threadIdx.x < THREADS / WARP ? warp_sums[threadIdx.x] : 0.0f);
    return value;
}

__device__ float thread_sum(const float *in, int n)
{
    int first = blockIdx.x * THREADS + threadIdx.x;
    float sum = first < n % 4 ? in[n - 1 - first] : 0.0f;
    for (int i = first; i < n / 4; i += gridDim.x * THREADS) {
        float4 v = ((const float4 *)in)[i];
        sum += (v.x + v.y) + (v.z + v.w);
    }
    return sum;
}

__global__ void add_up(const float *in, float *out, int n)
{
    float sum = block_sum(thread_sum(in, n));

    if (threadIdx.x == 0)
        atomicAdd(out, sum);
}

extern "C" void last_block(const float *in, float *out, int n)
{
    int blocks = min(n / THREADS + 1, MAX_BLOCKS);
    cudaMemset(out, 0, sizeof(float));
    add_up<<<blocks, THREADS>>>(in, out, n);
}
