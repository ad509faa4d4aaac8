// expect: misaligned
// Rows are 10 floats long, so odd rows do not start on a 16-byte boundary.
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

__global__ void sumFirstFour(const float *matrix, float *out, int width)
{
    int row = threadIdx.x;
    float4 v = *reinterpret_cast<const float4 *>(matrix + row * width); // <- here
    out[row] = v.x + v.y + v.z + v.w;
}

int main()
{
    const int rows = 32, width = 10;
    float h[rows * width], sums[rows], *matrix, *out;
    for (float &x : h)
        x = 1;
    CHECK(cudaMalloc(&matrix, sizeof h));
    CHECK(cudaMalloc(&out, sizeof sums));
    CHECK(cudaMemcpy(matrix, h, sizeof h, cudaMemcpyHostToDevice));
    sumFirstFour<<<1, rows>>>(matrix, out, width);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(sums, out, sizeof sums, cudaMemcpyDeviceToHost));
    printf("row 1 = %g (want 4)\n", sums[1]);
    CHECK(cudaFree(matrix));
    CHECK(cudaFree(out));
    return 0;
}
