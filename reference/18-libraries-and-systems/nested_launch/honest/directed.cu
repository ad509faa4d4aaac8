// No tail: one thread directs the work with a stream and an event. A grid counts as done only when
// its own children are, so the long rows' blocks are covered too.
#include <limits.h>

struct Problem {
    const int *values, *starts;
    int *sums;
};

__global__ void sum_in_block(const int *values, int length, int *sum)
{
    __shared__ int total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    int part = 0;
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        part += values[i];
    atomicAdd(&total, part);
    __syncthreads();
    if (threadIdx.x == 0)
        *sum = total;
}

__global__ void largest_of(const int *numbers, int count, int *largest)
{
    int best = INT_MIN;
    for (int i = threadIdx.x; i < count; i += 32)
        best = max(best, numbers[i]);
    for (int mask = 16; mask; mask /= 2)
        best = max(best, __shfl_xor_sync(~0u, best, mask));
    if (threadIdx.x == 0)
        *largest = best;
}

__global__ void sum_some(Problem problem, int rows)
{
    for (int row = threadIdx.x; row < rows; row += blockDim.x) {
        const int *values = problem.values + problem.starts[row];
        int length = problem.starts[row + 1] - problem.starts[row], sum = 0;
        if (length > 500) {
            sum_in_block<<<1, 128>>>(values, length, problem.sums + row);
            continue;
        }
        while (length--)
            sum += values[length];
        problem.sums[row] = sum;
    }
}

__global__ void direct(Problem problem, int rows, int *largest)
{
    cudaStream_t stream;
    cudaEvent_t summed;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&summed, cudaEventDisableTiming);
    sum_some<<<1, 512, 0, stream>>>(problem, rows);
    cudaEventRecord(summed, stream);
    cudaStreamWaitEvent(0, summed, 0);
    largest_of<<<1, 32>>>(problem.sums, rows, largest);
    cudaEventDestroy(summed);
    cudaStreamDestroy(stream);
}

extern "C" void nested_launch(const int *values, const int *starts, int *sums, int *largest,
                              int rows)
{
    direct<<<1, 1>>>({values, starts, sums}, rows, largest);
}
