// expect: uninitialized
// Only a quarter of the input is copied. The results go to managed memory.
#include <stdio.h>

__global__ void twice(const float *in, float *out)
{
    out[threadIdx.x] = 2 * in[threadIdx.x]; // <- here
}

int main()
{
    const int n = 64;
    float h[n] = {}, *in, *out;
    cudaMalloc(&in, sizeof h);
    cudaMallocManaged(&out, sizeof h);
    cudaMemcpy(in, h, n, cudaMemcpyHostToDevice);
    twice<<<1, n>>>(in, out);
    cudaDeviceSynchronize();
    printf("%g\n", out[n - 1]);
    return 0;
}
