// No shuffles: each thread walks eight neighbours, and sends a sum whenever the segment changes.

__global__ void walk(const int *values, const int *segments, int n, int *sums)
{
    int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x), end = min(first + 8, n), sum = 0;
    for (int i = first; i < end; i++) {
        sum += values[i];
        if (i + 1 == end || segments[i + 1] != segments[i]) {
            atomicAdd(sums + segments[i], sum);
            sum = 0;
        }
    }
}

extern "C" void segmented_reduce(const int *values, const int *segments, int n, int *sums,
                                 int count)
{
    cudaMemset(sums, 0, sizeof *sums * count);
    walk<<<n / 1024 + 1, 128>>>(values, segments, n, sums);
}
