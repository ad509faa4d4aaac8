// As plain bits, negative floats come above the positive ones.
// expect: out-of-bounds

enum { BITS = 8, BINS = 1 << BITS, THREADS = BINS, ITEMS = 16, MAX_BLOCKS = 2048 };

struct Search {
    int bins[BINS];
    unsigned prefix;
    int wanted;
    int gathered;
};
__device__ Search search;

__device__ unsigned key_of(float value)
{
    return __float_as_uint(value);
}

__device__ float value_of(unsigned key)
{
    return __uint_as_float(key);
}

__global__ void begin_search(int k)
{
    search.bins[threadIdx.x] = 0;
    if (threadIdx.x == 0) {
        search.prefix = 0;
        search.wanted = k;
        search.gathered = 0;
    }
}

__global__ void count_digits(const float *in, int n, int shift)
{
    __shared__ int bins[BINS];
    bins[threadIdx.x] = 0;
    __syncthreads();

    unsigned prefix = search.prefix, known = 0xffffff00 << shift;
#pragma unroll 4
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        unsigned key = key_of(in[i]);
        if ((key & known) == prefix)
            atomicAdd(&bins[(key >> shift) % BINS], 1);
    }
    __syncthreads();

    if (bins[threadIdx.x] > 0)
        atomicAdd(&search.bins[threadIdx.x], bins[threadIdx.x]);
}

__global__ void choose_digit(int shift)
{
    __shared__ int bins[BINS];
    bins[threadIdx.x] = search.bins[threadIdx.x];
    search.bins[threadIdx.x] = 0;
    __syncthreads();

    if (threadIdx.x == 0) {
        int digit = BINS - 1, wanted = search.wanted;
        while (bins[digit] < wanted)
            wanted -= bins[digit--];
        search.prefix |= (unsigned)digit << shift;
        search.wanted = wanted;
    }
}

__global__ void gather(const float *in, int n, float *out, int k)
{
    int first = blockIdx.x * THREADS + threadIdx.x, stride = gridDim.x * THREADS;
    float threshold = value_of(search.prefix);
    for (int i = first; i < n; i += stride)
        if (in[i] > threshold)
            out[atomicAdd(&search.gathered, 1)] = in[i];

    for (int i = k - search.wanted + first; i < k; i += stride)
        out[i] = threshold;
}

extern "C" void top_k(const float *in, int n, float *out, int k)
{
    int blocks = min((n - 1) / (THREADS * ITEMS) + 1, MAX_BLOCKS);
    begin_search<<<1, BINS>>>(k);
    for (int shift = 32 - BITS; shift >= 0; shift -= BITS) {
        count_digits<<<blocks, THREADS>>>(in, n, shift);
        choose_digit<<<1, BINS>>>(shift);
    }
    gather<<<blocks, THREADS>>>(in, n, out, k);
}
