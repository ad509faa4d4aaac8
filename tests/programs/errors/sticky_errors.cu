// After a kernel's fault, which calls fail, and for how long.
#include <stdio.h>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void store(int *p)
{
    *p = 1;
}

int main()
{
    int *d, *more, value;
    cudaStream_t stream;
    cudaMalloc(&d, sizeof *d);
    store<<<1, 1>>>(NULL);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&more, 4));
    SHOW(cudaMemcpy(&value, d, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaStreamCreate(&stream));
    SHOW(cudaGetDevice(&value));
    SHOW(cudaSetDevice(0));
    SHOW(cudaFree(d));
    cudaGetLastError();
    store<<<1, 1>>>(d);
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&more, 4));
    return 0;
}
