// A fast warp starts the scan in memory through which a slow one is still loading.
// expect: race

#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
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
    using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_WARP_TRANSPOSE>;
    __shared__ union {
        Load::TempStorage load;
        Scan::TempStorage scan;
        Store::TempStorage store;
    } room;

    int row_start = blockIdx.x * cols, high_so_far = INT_MIN;
    for (int done = 0; done < cols; done += TILE) {
        int items[ITEMS], valid = min(TILE, cols - done), high_of_tile;
        Load(room.load).Load(levels + row_start + done, items, valid, INT_MIN);

        Scan(room.scan).InclusiveScan(items, items, Larger(), high_of_tile);
        for (int k = 0; k < ITEMS; k++)
            items[k] = max(items[k], high_so_far);
        high_so_far = max(high_so_far, high_of_tile);
        __syncthreads();

        Store(room.store).Store(highs + row_start + done, items, valid);
        __syncthreads();
    }
}

extern "C" void cub_block(const int *levels, int *highs, int rows, int cols)
{
    record_highs<<<rows, THREADS>>>(levels, highs, cols);
}
