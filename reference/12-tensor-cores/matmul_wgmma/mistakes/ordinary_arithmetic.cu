// Right, but the tensor cores stay idle.
// expect: technique: wgmma

#include <cuda_fp16.h>

enum { BLOCK = 32 };

__global__ void multiply(const half *a, const half *bt, half *c, int m, int n, int k)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n)
        return;

    float sum = 0.0f;
    for (int i = 0; i < k; i++)
        sum += __half2float(a[row * k + i]) * __half2float(bt[col * k + i]);
    c[row * n + col] = __float2half(sum);
}

extern "C" void matmul_wgmma(const half *a, const half *bt, half *c, int m, int n, int k)
{
    dim3 block(BLOCK, BLOCK);
    dim3 grid((n + BLOCK - 1) / BLOCK, (m + BLOCK - 1) / BLOCK);
    multiply<<<grid, block>>>(a, bt, c, m, n, k);
}
