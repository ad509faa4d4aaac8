// Build a kernel from CUB's parts. The lesson is in README.md.

// TODO: include block_load.cuh, block_scan.cuh and block_store.cuh, from <cub/block/...>.
#include <limits.h>

#define THREADS 128
#define ITEMS 4
#define TILE (THREADS * ITEMS)

struct Larger {
    __device__ int operator()(int a, int b) const
    {
        return max(a, b);
    }
};

__global__ void record_highs(const int *levels, int *highs, int cols)
{
    // TODO: take row blockIdx.x a tile at a time: load, scan and store.
}

extern "C" void cub_block(const int *levels, int *highs, int rows, int cols)
{
    record_highs<<<rows, THREADS>>>(levels, highs, cols);
}
