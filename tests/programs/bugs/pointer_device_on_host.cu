// expect: invalid-pointer
// The host reads a cudaMalloc pointer directly, which normally ends in a segmentation fault.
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

__global__ void answer(int *out)
{
    *out = 42;
}

int main()
{
    int *d;
    CHECK(cudaMalloc(&d, sizeof(int)));
    answer<<<1, 1>>>(d);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    int result = *d; // <- here
    printf("result = %d\n", result);
    CHECK(cudaFree(d));
    return 0;
}
