// expect: race
// The last warp of a reduction relies on lock step instead of __syncwarp.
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

const int N = 64;

__global__ void total(int *out)
{
    __shared__ volatile int partial[N];
    int t = threadIdx.x;
    partial[t] = t;
    __syncthreads();
    if (t < 32) {
        for (int gap = 32; gap > 0; gap /= 2) {
            int sum = partial[t] + partial[t + gap]; // <- here
            partial[t] = sum;                        // <- here
        }
    }
    if (t == 0)
        *out = partial[0];
}

int main()
{
    int h, *d;
    CHECK(cudaMalloc(&d, sizeof h));
    total<<<1, N>>>(d);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("total = %d (want 2016)\n", h);
    CHECK(cudaFree(d));
    return 0;
}
