// Right, but the thread that finds the start of the long segment adds all of it.
// expect: technique: busiest warp

__global__ void sum_segments(const int *values, const int *segments, int n, int *sums)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || (i > 0 && segments[i - 1] == segments[i]))
        return;
    int segment = segments[i], sum = 0;
    for (; i < n && segments[i] == segment; i++)
        sum += values[i];
    sums[segment] = sum;
}

extern "C" void segmented_reduce(const int *values, const int *segments, int n, int *sums,
                                 int count)
{
    cudaMemset(sums, 0, count * sizeof(int));
    sum_segments<<<(n + 255) / 256, 256>>>(values, segments, n, sums);
}
