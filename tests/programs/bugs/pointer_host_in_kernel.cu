// expect: invalid-pointer
// The launch passes the malloc'd host array instead of its device copy.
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

__global__ void negate(const int *in, int *out)
{
    int t = threadIdx.x;
    out[t] = -in[t]; // <- here
}

int main()
{
    const int n = 64;
    const size_t bytes = n * sizeof(int);
    int *h = (int *)malloc(bytes), *in, *out;
    for (int i = 0; i < n; i++)
        h[i] = i;
    CHECK(cudaMalloc(&in, bytes));
    CHECK(cudaMalloc(&out, bytes));
    CHECK(cudaMemcpy(in, h, bytes, cudaMemcpyHostToDevice));
    negate<<<1, n>>>(h, out); // cause: h should be in
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(h, out, bytes, cudaMemcpyDeviceToHost));
    printf("last = %d (want -63)\n", h[n - 1]);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    free(h);
    return 0;
}
