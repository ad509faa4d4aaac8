// The sum is kept in c.
// expect: technique: stores

enum { BLOCK = 32 };

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n)
        return;

    c[row * n + col] = 0.0f;
    for (int i = 0; i < k; i++)
        c[row * n + col] += a[row * k + i] * b[i * n + col];
}

extern "C" void matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 block(BLOCK, BLOCK);
    dim3 grid((m + BLOCK - 1) / BLOCK, (n + BLOCK - 1) / BLOCK);
    multiply<<<grid, block>>>(a, b, c, m, n, k);
}
