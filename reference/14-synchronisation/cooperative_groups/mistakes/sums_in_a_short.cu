// 64 elements of 1000 do not fit in a short.
// expect: wrong-value

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

enum { THREADS = 256, TILE = 8, ROWS_PER_BLOCK = THREADS / TILE };

__device__ int row_sum(cg::thread_block_tile<TILE> tile, const int *row, int cols)
{
    int sum = 0;
    for (int col = tile.thread_rank(); col < cols; col += tile.size())
        sum += row[col];
    return cg::reduce(tile, sum, cg::plus<int>());
}

__device__ void append(int *list, int *count, int item)
{
    cg::coalesced_group here = cg::coalesced_threads();
    int start = 0;
    if (here.thread_rank() == 0)
        start = atomicAdd(count, here.size());
    list[here.shfl(start, 0) + here.thread_rank()] = item;
}

__global__ void sum_and_select(const int *in, int *sums, int *list, int *count, int rows, int cols,
                               int limit)
{
    cg::thread_block_tile<TILE> tile = cg::tiled_partition<TILE>(cg::this_thread_block());
    int row = blockIdx.x * ROWS_PER_BLOCK + tile.meta_group_rank();
    if (row >= rows)
        return; // the whole tile leaves, so nobody waits for it

    short sum = row_sum(tile, in + (size_t)row * cols, cols);
    if (tile.thread_rank() == 0) {
        sums[row] = sum;
        if (sum > limit)
            append(list, count, row);
    }
}

extern "C" void select_rows(const int *in, int *sums, int *list, int *count, int rows, int cols,
                            int limit)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    cudaMemsetAsync(count, 0, sizeof(int));
    sum_and_select<<<blocks, THREADS>>>(in, sums, list, count, rows, cols, limit);
}
