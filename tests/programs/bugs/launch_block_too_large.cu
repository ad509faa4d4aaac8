// expect: launch-config
// One thread per pixel in a single 48 x 48 block is 2304 threads, above the limit of 1024.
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

__global__ void gradient(int *image, int width)
{
    image[threadIdx.y * width + threadIdx.x] = threadIdx.x + threadIdx.y;
}

int main()
{
    const int side = 48;
    int h[side * side], *d;
    CHECK(cudaMalloc(&d, sizeof h));
    gradient<<<1, dim3(side, side)>>>(d, side); // <- here
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("corner = %d (want 94)\n", h[side * side - 1]);
    CHECK(cudaFree(d));
    return 0;
}
