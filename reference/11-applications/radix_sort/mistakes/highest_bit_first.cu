// The last split decides most, so it must be by the highest bit.
// expect: wrong-value

#define BLOCK 256

__device__ int sum_before(int value, int *total)
{
    __shared__ int sums[BLOCK];
    int t = threadIdx.x;

    sums[t] = value;
    __syncthreads();
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        int earlier = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += earlier;
        __syncthreads();
    }
    *total = sums[BLOCK - 1];
    int before = sums[t] - value;
    __syncthreads();
    return before;
}

__global__ void count_zeros(const unsigned *keys, int *zeros, unsigned bit, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    int count = __syncthreads_count(i < n && !(keys[i] & bit));
    if (threadIdx.x == 0)
        zeros[blockIdx.x] = count;
}

__global__ void scan_counts(int *zeros, int blocks)
{
    int carry = 0;
    for (int first = 0; first < blocks; first += BLOCK) {
        int b = first + threadIdx.x, total;
        int before = sum_before(b < blocks ? zeros[b] : 0, &total);
        if (b < blocks)
            zeros[b] = carry + before;
        carry += total;
    }
    if (threadIdx.x == 0)
        zeros[blocks] = carry;
}

__global__ void scatter(const unsigned *from, const int *zeros, unsigned *to, unsigned bit, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x, in_block;
    unsigned key = i < n ? from[i] : 0;
    bool is_zero = !(key & bit);

    int zeros_before = zeros[blockIdx.x] + sum_before(is_zero, &in_block);
    int ones_before = i - zeros_before;
    if (i < n)
        to[is_zero ? zeros_before : zeros[gridDim.x] + ones_before] = key;
}

extern "C" void radix_sort(const unsigned *in, unsigned *out, int bits, int n)
{
    int blocks = (n + BLOCK - 1) / BLOCK;
    unsigned *spare;
    int *zeros;
    cudaMalloc(&spare, n * sizeof(unsigned));
    cudaMalloc(&zeros, (blocks + 1) * sizeof(int));

    const unsigned *from = in;
    for (int pass = 0; pass < bits; pass++) {
        unsigned *to = (bits - pass) % 2 ? out : spare;
        count_zeros<<<blocks, BLOCK>>>(from, zeros, 1u << (bits - 1 - pass), n);
        scan_counts<<<1, BLOCK>>>(zeros, blocks);
        scatter<<<blocks, BLOCK>>>(from, zeros, to, 1u << (bits - 1 - pass), n);
        from = to;
    }
    cudaFree(spare);
    cudaFree(zeros);
}
