// expect: out-of-bounds
// The kernel uses dynamic shared memory but the launch reserves none.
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

__global__ void rotate(int *out)
{
    extern __shared__ int ring[];
    int t = threadIdx.x;
    ring[t] = 3 * t; // <- here
    __syncthreads();
    out[t] = ring[(t + 1) % blockDim.x];
}

int main()
{
    const int n = 256;
    int h[n], *d;
    CHECK(cudaMalloc(&d, sizeof h));
    rotate<<<1, n>>>(d); // cause: no third launch argument
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("out[0] = %d (want 3)\n", h[0]);
    CHECK(cudaFree(d));
    return 0;
}
