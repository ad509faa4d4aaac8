// with: -rdc=true ../parts/polynomial.cu
// A kernel calls a function, and reads a variable, that another file defines.
#include "../check.h"

extern __constant__ int coefficients[3];
extern __device__ int evaluations;
__device__ int polynomial(int x);
void setCoefficients(int a, int b, int c);

static __global__ void tabulate(int *out)
{
    out[threadIdx.x] = polynomial(threadIdx.x) - coefficients[2];
}

int main()
{
    int h[16], *d, count;
    CHECK(cudaMalloc(&d, sizeof h));
    setCoefficients(2, 3, 4);
    tabulate<<<1, 16>>>(d);
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpyFromSymbol(&count, evaluations, sizeof count));
    printf("%d %d after %d evaluations\n", h[1], h[15], count);
    return 0;
}
