// CUB's block-wide load, radix sort and scan, sharing one union of shared memory.
#include "../check.h"
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>

enum { THREADS = 64, ITEMS = 3, N = 170 };

__global__ void sortAndScan(int *data)
{
    typedef cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE> Load;
    typedef cub::BlockRadixSort<int, THREADS, ITEMS> Sort;
    typedef cub::BlockScan<int, THREADS> Scan;
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
    } storage;
    int items[ITEMS];
    Load(storage.load).Load(data, items, N, 1000);
    __syncthreads();
    Sort(storage.sort).Sort(items);
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, items);
    for (int i = 0; i < ITEMS; i++)
        if (threadIdx.x * ITEMS + i < N)
            data[threadIdx.x * ITEMS + i] = items[i];
}

int main()
{
    int h[N], *d;
    for (int i = 0; i < N; i++)
        h[i] = i * 37 % 101 - 20;
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice));
    sortAndScan<<<1, THREADS>>>(d);
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("%d %d %d\n", h[0], h[N / 2], h[N - 1]);
    return 0;
}
