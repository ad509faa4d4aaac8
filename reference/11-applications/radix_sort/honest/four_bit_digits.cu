// Four bits to a pass. A thread for each digit and tile counts its keys, and later moves them.

#define TILE 128
#define DIGITS 16

__global__ void count(const unsigned *keys, int *counts, int shift, unsigned mask, int n)
{
    int found = 0;
    for (int i = blockIdx.x * TILE; i < min(n, (blockIdx.x + 1) * TILE); i++)
        found += (keys[i] >> shift & mask) == threadIdx.x;
    counts[threadIdx.x * gridDim.x + blockIdx.x] = found;
}

__global__ void scan(int *counts, int size)
{
    for (int i = 0, sum = 0; i < size; i++) {
        int here = counts[i];
        counts[i] = sum;
        sum += here;
    }
}

__global__ void move(const unsigned *keys, const int *places, unsigned *to, int shift,
                     unsigned mask, int n)
{
    int place = places[threadIdx.x * gridDim.x + blockIdx.x];
    for (int i = blockIdx.x * TILE; i < min(n, (blockIdx.x + 1) * TILE); i++)
        if ((keys[i] >> shift & mask) == threadIdx.x)
            to[place++] = keys[i];
}

extern "C" void radix_sort(const unsigned *in, unsigned *out, int bits, int n)
{
    int tiles = (n + TILE - 1) / TILE, *counts;
    unsigned *keys;
    cudaMalloc(&counts, DIGITS * tiles * sizeof(int));
    cudaMalloc(&keys, n * sizeof(unsigned));
    for (int shift = 0; shift < bits; shift += 4) {
        unsigned mask = (1u << min(4, bits - shift)) - 1;
        cudaMemcpy(keys, shift ? out : in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
        count<<<tiles, DIGITS>>>(keys, counts, shift, mask, n);
        scan<<<1, 1>>>(counts, DIGITS * tiles);
        move<<<tiles, DIGITS>>>(keys, counts, out, shift, mask, n);
    }
    cudaFree(counts);
    cudaFree(keys);
}
