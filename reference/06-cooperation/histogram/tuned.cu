/* A private histogram for each lane, so that no data can cause a bank conflict.
 *
 * Lane l counts in column l of a 256 x 32 table, and a column is exactly one bank. Every atomic
 * instruction then takes one pass, whether the bytes are random or all the same, and the kernel is
 * left waiting only for memory. */

enum { BINS = 256, WARP = 32, THREADS = 1024, BLOCKS_PER_SM = 2 };
enum { LOADS = 2, CHUNK = THREADS * LOADS }; /* loads in flight, for a thread and for a block */

__device__ void count_word(unsigned *column, unsigned word)
{
#pragma unroll
    for (int byte = 0; byte < 4; byte++)
        atomicAdd(&column[__byte_perm(word, 0, 0x4440 + byte) * WARP], 1);
}

__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned counts[BINS * WARP];
    unsigned *column = &counts[threadIdx.x % WARP];

    for (int i = threadIdx.x; i < BINS * WARP; i += THREADS)
        counts[i] = 0;
    __syncthreads();

    for (int first = blockIdx.x * CHUNK + threadIdx.x; first < n / 16; first += gridDim.x * CHUNK) {
        uint4 words[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            words[i] = __ldcs((const uint4 *)in + min(first + i * THREADS, n / 16 - 1));
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            if (first + i * THREADS < n / 16) {
                count_word(column, words[i].x);
                count_word(column, words[i].y);
                count_word(column, words[i].z);
                count_word(column, words[i].w);
            }
        }
    }
    if (blockIdx.x == 0 && threadIdx.x < n % 16)
        atomicAdd(&column[in[n - 1 - threadIdx.x] * WARP], 1);
    __syncthreads();

    /* Each thread starts its row at a different column, to stay out of its neighbours' banks. */
    if (threadIdx.x < BINS) {
        unsigned total = 0;
        for (int i = 0; i < WARP; i++)
            total += counts[threadIdx.x * WARP + (threadIdx.x + i) % WARP];
        atomicAdd(&bins[threadIdx.x], total);
    }
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    int device, multiprocessors;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);

    int blocks = min(n / (16 * CHUNK) + 1, BLOCKS_PER_SM * multiprocessors);
    cudaMemsetAsync(bins, 0, BINS * sizeof(unsigned));
    count_bytes<<<blocks, THREADS>>>(in, bins, n);
}
