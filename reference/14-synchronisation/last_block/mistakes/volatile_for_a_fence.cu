// Volatile accesses go to memory, but can still overtake the ticket.
// expect: race

enum { WARP = 32, THREADS = 512, MAX_BLOCKS = 2048 };

__device__ volatile float block_sums[MAX_BLOCKS];
__device__ unsigned blocks_done;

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

    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = sum;
        is_last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last)
        return;

    float total = 0.0f;
    for (int block = threadIdx.x; block < gridDim.x; block += THREADS)
        total += block_sums[block];
    total = block_sum(total);
    if (threadIdx.x == 0)
        *out = total;
}

extern "C" void last_block(const float *in, float *out, int n)
{
    int blocks = min(n / (16 * THREADS) + 1, MAX_BLOCKS);
    add_up<<<blocks, THREADS>>>(in, out, n);
}
