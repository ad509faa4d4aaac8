// Right, but only the outer loop has become threads.
// expect: technique: busy thread

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int col = 0; row < m && col < n; col++) {
        float sum = 0.0f;
        for (int i = 0; i < k; i++)
            sum += a[row * k + i] * b[i * n + col];
        c[row * n + col] = sum;
    }
}

extern "C" void matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    multiply<<<(m + 63) / 64, 64>>>(a, b, c, m, n, k);
}
