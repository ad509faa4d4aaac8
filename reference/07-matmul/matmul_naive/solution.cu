/* One thread for each element of c.
 *
 * All m * n dot products are independent, so the GPU can run as many at once as it has room for.
 * That is the only thing that makes this fast. It is the first rung of the ladder: x runs down the
 * rows, as the mathematics suggests, and matmul_coalesced shows what that costs. */

enum { BLOCK = 32 };

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n)
        return;

    float sum = 0.0f;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

extern "C" void matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 block(BLOCK, BLOCK);
    dim3 grid((m + BLOCK - 1) / BLOCK, (n + BLOCK - 1) / BLOCK);
    multiply<<<grid, block>>>(a, b, c, m, n, k);
}
