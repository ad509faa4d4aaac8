// expect: use-after-free
// The input is released after the first launch although the second one needs it too.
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

__global__ void scale(const int *in, int *out, int factor)
{
    int t = threadIdx.x;
    int value = in[t]; // <- here
    out[t] = value * factor;
}

int main()
{
    const int n = 64;
    int h[n], *in, *out;
    for (int i = 0; i < n; i++)
        h[i] = i;
    CHECK(cudaMalloc(&in, sizeof h));
    CHECK(cudaMalloc(&out, 2 * sizeof h));
    CHECK(cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice));
    scale<<<1, n>>>(in, out, 2);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaFree(in)); // cause: too early
    scale<<<1, n>>>(in, out + n, 3);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, out + n, sizeof h, cudaMemcpyDeviceToHost));
    printf("last = %d (want 189)\n", h[n - 1]);
    CHECK(cudaFree(out));
    return 0;
}
