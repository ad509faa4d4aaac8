// A dot product whose blocks add their sums under a global lock.
#include "../check.h"

enum { BLOCKS = 12, THREADS = 128, N = 5000 };

struct Lock {
    int *mutex;
    __device__ void lock()
    {
        while (atomicCAS(mutex, 0, 1) != 0) {
        }
        __threadfence();
    }
    __device__ void unlock()
    {
        __threadfence();
        atomicExch(mutex, 0);
    }
};

__global__ void dot(Lock lock, long long *total)
{
    __shared__ long long cache[THREADS];
    long long sum = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < N; i += BLOCKS * THREADS)
        sum += 2LL * i * i;
    cache[threadIdx.x] = sum;
    __syncthreads();
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            cache[threadIdx.x] += cache[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) {
        lock.lock();
        *total += cache[0];
        lock.unlock();
    }
}

int main()
{
    Lock lock;
    long long *total, result;
    CHECK(cudaMalloc(&lock.mutex, sizeof(int)));
    CHECK(cudaMalloc(&total, sizeof result));
    CHECK(cudaMemset(lock.mutex, 0, sizeof(int)));
    CHECK(cudaMemset(total, 0, sizeof result));
    dot<<<BLOCKS, THREADS>>>(lock, total);
    CHECK(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost));
    printf("%lld\n", result);
    return 0;
}
