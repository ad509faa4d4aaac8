// One thread sums a long row while the rest of the GPU waits.
// expect: technique: busiest warp
#include <limits.h>

constexpr int THREADS = 256;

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
    if (row == 0) {
        *largest = INT_MIN;
        find_largest<<<gridDim.x, THREADS, 0, cudaStreamTailLaunch>>>(sums, rows, largest);
    }

    int start = starts[row], length = starts[row + 1] - start;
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
