// Each block publishes its sum and takes a ticket, and the last ticket's holder adds up the sums.
// Which block that is changes from run to run. The order in which it adds does not.

enum { WARP = 32, THREADS = 512, MAX_BLOCKS = 2048 };

__device__ float block_sums[MAX_BLOCKS];
__device__ unsigned blocks_done;

// The total arrives in lane 0.
__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

// The total arrives in thread 0. The block must pass a barrier between two calls.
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

// This thread's share of the array.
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
        __threadfence(); // release: whoever sees this ticket taken can see the sum
        is_last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1; // and back to 0
        __threadfence(); // acquire: what the earlier tickets' holders released
    }
    __syncthreads(); // hands that on to the rest of the block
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
