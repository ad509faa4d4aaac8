// Consecutive threads of a one-dimensional grid take consecutive elements of c.

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    int element = blockIdx.x * blockDim.x + threadIdx.x;
    if (element < m * n) {
        const float *row = a + element / n * k, *column = b + element % n;
        float sum = 0.0f;
        for (int i = k - 1; i >= 0; i--)
            sum = fmaf(row[i], column[i * n], sum);
        c[element] = sum;
    }
}

extern "C" void matmul_coalesced(const float *a, const float *b, float *c, int m, int n, int k)
{
    multiply<<<(m * n + 95) / 96, 96>>>(a, b, c, m, n, k);
}
