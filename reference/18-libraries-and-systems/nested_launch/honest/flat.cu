// The device sizes a single grid, with a thread for each value, which looks for its row.
#include <limits.h>

__global__ void add_values(const int *values, const int *starts, int *sums, int rows)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= starts[rows])
        return;
    int low = 0, high = rows;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (starts[middle] <= i)
            low = middle;
        else
            high = middle;
    }
    atomicAdd(&sums[low], values[i]);
}

__global__ void take_largest(const int *sums, int *largest, int rows)
{
    int best = INT_MIN;
    for (int row = threadIdx.x; row < rows; row += blockDim.x)
        best = max(best, sums[row]);
    atomicMax(largest, best);
}

__global__ void plan(const int *values, const int *starts, int *sums, int *largest, int rows)
{
    *largest = INT_MIN;
    cudaMemsetAsync(sums, 0, rows * sizeof(int));
    if (starts[rows] > 0)
        add_values<<<(starts[rows] + 1023) / 1024, 1024>>>(values, starts, sums, rows);
    take_largest<<<1, 128>>>(sums, largest, rows);
}

extern "C" void nested_launch(const int *values, const int *starts, int *sums, int *largest,
                              int rows)
{
    plan<<<1, 1>>>(values, starts, sums, largest, rows);
}
