// Sum short rows, and list those that pass a limit. The lesson is in README.md.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

enum { THREADS = 256, TILE = 8, ROWS_PER_BLOCK = THREADS / TILE };

__device__ int row_sum(cg::thread_block_tile<TILE> tile, const int *row, int cols)
{
    // TODO: share the row among the tile's members, and give all of them its sum.
    return 0;
}

__device__ void append(int *list, int *count, int item)
{
    // TODO: add the item to the list, with one atomic for all the threads that are here together.
}

__global__ void sum_and_select(const int *in, int *sums, int *list, int *count, int rows, int cols,
                               int limit)
{
    // TODO: cut the block into tiles, and give each a row.
}

extern "C" void select_rows(const int *in, int *sums, int *list, int *count, int rows, int cols,
                            int limit)
{
    int blocks = (rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    cudaMemsetAsync(count, 0, sizeof(int));
    sum_and_select<<<blocks, THREADS>>>(in, sums, list, count, rows, cols, limit);
}
