// expect: uninitialized
// The last block fills only part of its shared array but sums all of it.
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                               \
    do {                                                                          \
        cudaError_t status = (call);                                              \
        if (status != cudaSuccess) {                                              \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status)); \
            exit(1);                                                              \
        }                                                                         \
    } while (0)

const int BLOCK = 128;

__global__ void blockSums(int *out, int n)
{
    __shared__ int partial[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    if (i < n)
        partial[t] = i; // cause: the other slots are not set to zero
    __syncthreads();
    for (int gap = BLOCK / 2; gap > 0; gap /= 2) {
        if (t < gap)
            partial[t] += partial[t + gap]; // <- here
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = partial[0];
}

int main()
{
    int h[2], *d;
    CHECK(cudaMalloc(&d, sizeof h));
    blockSums<<<2, BLOCK>>>(d, 200);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("total = %lld (want 19900)\n", (long long)h[0] + h[1]);
    CHECK(cudaFree(d));
    return 0;
}
