// The scan of the flags gives each repeat its place in the list.
#include <repeats.hpp>

__device__ bool is_repeat(const int *in, int i, int n)
{
    return i + 1 < n && in[i] == in[i + 1];
}

__global__ void flag(const int *in, int *flags, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        flags[i] = is_repeat(in, i, n);
}

__global__ void pack(const int *in, const int *places, int *out, int *count, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (is_repeat(in, i, n))
        out[places[i]] = i;
    if (i == n - 1)
        *count = places[i];
}

void find_repeats(const int *in, int *out, int *count, int n)
{
    int *places;
    cudaMalloc(&places, n * sizeof(int));
    flag<<<blocks_for(n), BLOCK>>>(in, places, n);
    exclusive_scan(places, places, n);
    pack<<<blocks_for(n), BLOCK>>>(in, places, out, count, n);
    cudaFree(places);
}
