// expect: out-of-bounds
// 1024 threads fill an array of 1000 elements and nothing stops the last 24.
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

__global__ void squares(int *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = i * i; // <- here
}

int main()
{
    const int n = 1000;
    int h[n], *d;
    CHECK(cudaMalloc(&d, sizeof h));
    squares<<<(n + 255) / 256, 256>>>(d);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("last = %d\n", h[n - 1]);
    CHECK(cudaFree(d));
    return 0;
}
