// expect: barrier
// Half of the block reaches a barrier that the other half skips on its way to the next one.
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

const int N = 128;

__global__ void total(int *out)
{
    __shared__ int partial[N];
    int t = threadIdx.x;
    partial[t] = t;
    __syncthreads();
    if (t < 64) {
        partial[t] += partial[t + 64];
        __syncthreads(); // <- here
    }
    if (t < 32)
        partial[t] += partial[t + 32];
    __syncthreads();
    if (t == 0) {
        int sum = 0;
        for (int k = 0; k < 32; k++)
            sum += partial[k];
        *out = sum;
    }
}

int main()
{
    int h, *d;
    CHECK(cudaMalloc(&d, sizeof h));
    total<<<1, N>>>(d);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost));
    printf("total = %d (want 8128)\n", h);
    CHECK(cudaFree(d));
    return 0;
}
