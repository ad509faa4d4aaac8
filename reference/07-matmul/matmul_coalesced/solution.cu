/* One thread for each element of c, with a warp laid along a row.
 *
 * The lanes of a warp differ in threadIdx.x. With x as the column, they all read the same element
 * of a, and 32 neighbours in b: 5 sectors for each step of the loop, where the naive kernel needs
 * 33. The arithmetic has not changed at all. */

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
    dim3 block(BLOCK, BLOCK);
    dim3 grid((n + BLOCK - 1) / BLOCK, (m + BLOCK - 1) / BLOCK);
    multiply<<<grid, block>>>(a, b, c, m, n, k);
}
