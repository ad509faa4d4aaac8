// Right, but whole warps queue at one address.
// expect: technique: atomics

enum { WARP = 32, THREADS = 256, ROWS = 8, NO_SEGMENT = -1 };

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
        if (segment[row] != NO_SEGMENT)
            atomicAdd(&sums[segment[row]], value[row]);
}

extern "C" void segmented_reduce(const int *values, const int *segments, int n, int *sums,
                                 int count)
{
    cudaMemsetAsync(sums, 0, count * sizeof(int));
    sum_segments<<<(n - 1) / (THREADS * ROWS) + 1, THREADS>>>(values, segments, n, sums);
}
