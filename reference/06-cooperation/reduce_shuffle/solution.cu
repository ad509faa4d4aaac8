/* Sums in three stages: each thread alone, each warp by shuffles, each block through one float of
 * shared memory for every warp.
 *
 * Nearly all the adding happens in the first stage, at the speed of memory, with 16-byte loads.
 * The shuffles then need no memory and no barrier, so a block meets only once. */

enum { WARP = 32, THREADS = 1024, MAX_BLOCKS = 2048 };

/* The total arrives in lane 0. */
__device__ float warp_sum(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

/* The total arrives in thread 0. */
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

__global__ void add_up(const float *in, float *out, int n)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;

    float sum = 0.0f;
    for (int i = first; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 v = ((const float4 *)in)[i];
        sum += (v.x + v.y) + (v.z + v.w);
    }
    if (first < n % 4)
        sum += in[n - 1 - first];

    sum = block_sum(sum);
    if (threadIdx.x == 0)
        atomicAdd(out, sum);
}

extern "C" void reduce_shuffle(const float *in, float *out, int n)
{
    /* Enough blocks to fill the GPU, but at least 16 elements for each thread. */
    int blocks = min(n / (16 * THREADS) + 1, MAX_BLOCKS);
    cudaMemsetAsync(out, 0, sizeof(float));
    add_up<<<blocks, THREADS>>>(in, out, n);
}
