// expect: api-misuse
// The copy that fetches the result is labelled host-to-device.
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

__global__ void cubes(int *out)
{
    int t = threadIdx.x;
    out[t] = t * t * t;
}

int main()
{
    const int n = 32;
    int h[n] = {}, *d;
    CHECK(cudaMalloc(&d, sizeof h));
    cubes<<<1, n>>>(d);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyHostToDevice)); // <- here
    printf("out[3] = %d (want 27)\n", h[3]);
    CHECK(cudaFree(d));
    return 0;
}
