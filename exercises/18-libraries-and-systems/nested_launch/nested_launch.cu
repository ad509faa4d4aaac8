// Launches from a kernel. The lesson is in README.md.
#include <limits.h>

constexpr int THREADS = 256, LONGEST_SHORT_ROW = 64;

// Adds values[0] to values[length - 1] to *sum.
__global__ void add_row(const int *values, int length, int *sum)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int part = i < length ? values[i] : 0;
    for (int offset = 16; offset > 0; offset /= 2)
        part += __shfl_down_sync(0xffffffff, part, offset);
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, part);
}

// Raises *largest to the largest of the sums.
__global__ void find_largest(const int *sums, int rows, int *largest)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows)
        atomicMax(largest, sums[row]);
}

__global__ void sum_rows(const int *values, const int *starts, int *sums, int *largest, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    // TODO: have find_largest run once all the sums are complete.

    int start = starts[row], length = starts[row + 1] - start;
    // TODO: leave a long row to a grid of add_row.
    int sum = 0;
    for (int i = 0; i < length; i++)
        sum += values[start + i];
    sums[row] = sum;
}

extern "C" void nested_launch(const int *values, const int *starts, int *sums, int *largest,
                              int rows)
{
    sum_rows<<<(rows + THREADS - 1) / THREADS, THREADS>>>(values, starts, sums, largest, rows);
}
