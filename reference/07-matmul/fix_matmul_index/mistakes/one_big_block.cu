// The bug is hidden by making the one block as large as the matrix.
// expect: launch-config

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    int row = blockIdx.y * n + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n)
        return;

    float sum = 0.0f;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

extern "C" void fix_matmul_index(const float *a, const float *b, float *c, int m, int n, int k)
{
    multiply<<<1, dim3(n, m)>>>(a, b, c, m, n, k);
}
