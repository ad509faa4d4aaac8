// expect: stream-order
// The host reads a pinned buffer before waiting for the asynchronous copy that fills it.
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

__global__ void churn(unsigned *out, int rounds)
{
    unsigned x = threadIdx.x;
    for (int r = 0; r < rounds; r++)
        x = (x ^ (x >> 7)) * 2654435761u + 1;
    out[threadIdx.x] = x | 1;
}

int main()
{
    const int n = 32;
    const size_t bytes = n * sizeof(unsigned);
    unsigned *h, *d;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMallocHost(&h, bytes));
    CHECK(cudaMalloc(&d, bytes));
    for (int i = 0; i < n; i++)
        h[i] = 0;
    churn<<<1, n, 0, stream>>>(d, 20000);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(h, d, bytes, cudaMemcpyDeviceToHost, stream));
    unsigned result = h[0]; // <- here
    CHECK(cudaStreamSynchronize(stream));
    printf("result is %s\n", result ? "ready" : "stale");
    CHECK(cudaFree(d));
    CHECK(cudaFreeHost(h));
    CHECK(cudaStreamDestroy(stream));
    return 0;
}
