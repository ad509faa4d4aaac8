// expect: hang
// The loop steps by blockIdx instead of gridDim, which is a step of zero in block 0.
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

__global__ void countDigits(unsigned *counts, int n)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += blockIdx.x * blockDim.x) // <- here
        atomicAdd(&counts[i % 10], 1u);
}

int main()
{
    unsigned h[10], *d;
    CHECK(cudaMalloc(&d, sizeof h));
    CHECK(cudaMemset(d, 0, sizeof h));
    countDigits<<<2, 32>>>(d, 1000);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("digit 0 = %u (want 100)\n", h[0]);
    CHECK(cudaFree(d));
    return 0;
}
