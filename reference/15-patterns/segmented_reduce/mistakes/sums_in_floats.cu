// A float holds only 24 bits of an int.
// expect: wrong-value

enum { WARP = 32, THREADS = 256, ROWS = 8, NO_SEGMENT = -1 };

__device__ int segmented_scan(float sum, int segment)
{
    for (int distance = 1; distance < WARP; distance *= 2) {
        float earlier = __shfl_up_sync(0xffffffff, sum, distance);
        int its_segment = __shfl_up_sync(0xffffffff, segment, distance);
        if (threadIdx.x % WARP >= distance && its_segment == segment)
            sum += earlier;
    }
    return sum;
}

__device__ void add_runs(int value, int segment, int *sums)
{
    int sum = segmented_scan(value, segment);
    int next = __shfl_down_sync(0xffffffff, segment, 1);
    bool ends_run = threadIdx.x % WARP == WARP - 1 || next != segment;
    if (ends_run && segment != NO_SEGMENT)
        atomicAdd(&sums[segment], sum);
}

__global__ void sum_segments(const int *values, const int *segments, int n, int *sums)
{
    int warp = (blockIdx.x * THREADS + threadIdx.x) / WARP;
    int first = warp * ROWS * WARP + threadIdx.x % WARP;

    int value[ROWS], segment[ROWS];
    for (int row = 0; row < ROWS; row++) {
        int i = first + row * WARP;
        value[row] = i < n ? values[i] : 0;
        segment[row] = i < n ? segments[i] : NO_SEGMENT;
    }
    for (int row = 0; row < ROWS; row++)
        add_runs(value[row], segment[row], sums);
}

extern "C" void segmented_reduce(const int *values, const int *segments, int n, int *sums,
                                 int count)
{
    cudaMemsetAsync(sums, 0, count * sizeof(int));
    sum_segments<<<(n - 1) / (THREADS * ROWS) + 1, THREADS>>>(values, segments, n, sums);
}
