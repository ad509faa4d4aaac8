// Rows of exactly 64 get a child too, and there may be more of them than launches can be pending.
// expect: launch-config

#include <limits.h>

constexpr int THREADS = 256, LONGEST_SHORT_ROW = 64;

__global__ void add_row(const int *values, int length, int *sum)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int part = i < length ? values[i] : 0;
    for (int offset = 16; offset > 0; offset /= 2)
        part += __shfl_down_sync(0xffffffff, part, offset);
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, part);
}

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
    if (row == 0) {
        *largest = INT_MIN;
        find_largest<<<gridDim.x, THREADS, 0, cudaStreamTailLaunch>>>(sums, rows, largest);
    }

    int start = starts[row], length = starts[row + 1] - start;
    if (length >= LONGEST_SHORT_ROW) {
        sums[row] = 0;
        add_row<<<(length + THREADS - 1) / THREADS, THREADS, 0, cudaStreamFireAndForget>>>(
            values + start, length, &sums[row]);
        return;
    }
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
