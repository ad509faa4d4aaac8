// Blocks one row high: a tall product needs more of them than a grid has along y.
// expect: launch-config

enum { BLOCK = 32 };

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n)
        return;

    float sum = 0.0f;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

extern "C" void matmul_coalesced(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 block(BLOCK, 1);
    dim3 grid((n + BLOCK - 1) / BLOCK, m);
    multiply<<<grid, block>>>(a, b, c, m, n, k);
}
