// Each block publishes its sum behind a fence, and the last to finish adds them up.
#include "../check.h"

enum { BLOCKS = 20, THREADS = 64 };

__device__ unsigned finished;

__device__ int blockSum(int value)
{
    __shared__ int warps[THREADS / 32];
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = warps[0] + warps[1];
    __syncthreads();
    return value;
}

__global__ void reduce(int *partial)
{
    __shared__ bool isLast;
    int sum = blockSum(blockIdx.x * THREADS + threadIdx.x);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = sum;
        __threadfence();
        isLast = atomicInc(&finished, BLOCKS) == BLOCKS - 1;
    }
    __syncthreads();
    if (isLast) {
        sum = blockSum(threadIdx.x < BLOCKS ? partial[threadIdx.x] : 0);
        if (threadIdx.x == 0) {
            partial[0] = sum;
            finished = 0;
        }
    }
}

int main()
{
    int *partial, sum;
    CHECK(cudaMalloc(&partial, BLOCKS * sizeof(int)));
    for (int round = 0; round < 2; round++) {
        reduce<<<BLOCKS, THREADS>>>(partial);
        CHECK(cudaMemcpy(&sum, partial, sizeof sum, cudaMemcpyDeviceToHost));
        printf("%d\n", sum);
    }
    return 0;
}
