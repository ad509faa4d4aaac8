// expect: warp-mask
// All 32 lanes execute a shuffle whose mask names only the lower 16.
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

__global__ void broadcast(int *out)
{
    int lane = threadIdx.x;
    int mine = 100 + lane;
    int first = __shfl_sync(0xffff, mine, 0); // <- here
    out[lane] = first;
}

int main()
{
    int h[32], *d;
    CHECK(cudaMalloc(&d, sizeof h));
    broadcast<<<1, 32>>>(d);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("lane 31 got %d (want 100)\n", h[31]);
    CHECK(cudaFree(d));
    return 0;
}
