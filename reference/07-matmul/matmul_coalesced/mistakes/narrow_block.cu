// x is the column, but a warp is 16 rows tall.
// expect: technique: sectors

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
    dim3 block(2, 64);
    dim3 grid((n + 1) / 2, (m + 63) / 64);
    multiply<<<grid, block>>>(a, b, c, m, n, k);
}
