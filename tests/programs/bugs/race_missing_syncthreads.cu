// expect: race
// Threads read each other's shared slots with no barrier after the stores.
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

const int N = 256;

__global__ void reverse(const int *in, int *out)
{
    __shared__ int staged[N];
    int t = threadIdx.x;
    staged[t] = in[t];          // <- here
    out[t] = staged[N - 1 - t]; // <- here
}

int main()
{
    int h[N], *in, *out;
    for (int i = 0; i < N; i++)
        h[i] = i + 1;
    CHECK(cudaMalloc(&in, sizeof h));
    CHECK(cudaMalloc(&out, sizeof h));
    CHECK(cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice));
    reverse<<<1, N>>>(in, out);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost));
    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += h[i] != N - i;
    printf("%d wrong\n", wrong);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return 0;
}
