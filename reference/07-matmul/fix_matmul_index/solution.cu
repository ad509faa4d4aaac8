/* Coordinates come from the shape of the launch, and offsets from the shape of the matrix.
 *
 * The blocks above this one cover blockIdx.y * blockDim.y rows. The width n comes in only when a
 * row and a column become an offset. In the first row of blocks, blockIdx.y is 0 and hides the
 * mix-up. */

enum { BLOCK = 16 };

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y;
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
    dim3 block(BLOCK, BLOCK);
    dim3 grid((n + BLOCK - 1) / BLOCK, (m + BLOCK - 1) / BLOCK);
    multiply<<<grid, block>>>(a, b, c, m, n, k);
}
