// A malloc'd array is pinned in place, copied and mapped. A reset then restores a variable.
#include "../check.h"

enum { N = 64 };

__device__ int generation = 1;

__global__ void bump(int *data)
{
    data[threadIdx.x] += generation;
    __syncthreads();
    if (threadIdx.x == 0)
        generation *= 10;
}

int main()
{
    int *h = (int *)calloc(N, sizeof(int)), *d, *mapped, value;
    CHECK(cudaHostRegister(h, N * sizeof(int), cudaHostRegisterMapped));
    CHECK(cudaHostGetDevicePointer(&mapped, h, 0));
    CHECK(cudaMalloc(&d, N * sizeof(int)));
    h[N - 1] = 5000;
    bump<<<1, N>>>(mapped);
    CHECK(cudaMemcpyAsync(d, h, N * sizeof(int), cudaMemcpyHostToDevice));
    bump<<<1, N>>>(d);
    CHECK(cudaMemcpyAsync(h, d, N * sizeof(int), cudaMemcpyDeviceToHost));
    bump<<<1, N>>>(h);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaHostUnregister(h));
    CHECK(cudaDeviceReset());
    CHECK(cudaMemcpyFromSymbol(&value, generation, sizeof value));
    printf("%d %d, generation %d\n", h[0], h[N - 1], value);
    free(h);
    return 0;
}
