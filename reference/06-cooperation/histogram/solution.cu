/* Each block counts into a private histogram in shared memory, and adds it to the result once.
 *
 * Atomics on shared memory are many times cheaper than on global memory, and only one block's
 * threads compete for them. Global atomics fall from one for each byte to 256 for each block, so
 * the grid is kept small and each thread counts many bytes, which it loads 16 at a time. */

enum { BINS = 256, THREADS = 256, MAX_BLOCKS = 2048 };

__device__ void count_word(unsigned *counts, unsigned word)
{
    for (int shift = 0; shift < 32; shift += 8)
        atomicAdd(&counts[word >> shift & 0xff], 1);
}

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned counts[BINS];

    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        counts[bin] = 0;
    __syncthreads();

    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n / 16; i += gridDim.x * blockDim.x) {
        uint4 words = ((const uint4 *)in)[i];
        count_word(counts, words.x);
        count_word(counts, words.y);
        count_word(counts, words.z);
        count_word(counts, words.w);
    }
    if (first < n % 16)
        atomicAdd(&counts[in[n - 1 - first]], 1);
    __syncthreads();

    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&bins[bin], counts[bin]);
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    /* Enough blocks to fill the GPU, but at least 32 bytes for each thread. */
    int blocks = min(n / (32 * THREADS) + 1, MAX_BLOCKS);
    cudaMemsetAsync(bins, 0, BINS * sizeof(unsigned));
    count_bytes<<<blocks, THREADS>>>(in, bins, n);
}
