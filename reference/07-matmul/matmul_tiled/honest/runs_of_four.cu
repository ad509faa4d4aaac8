// Each thread fills four neighbouring cells of each tile, one by one, and computes those of c.

enum { TILE = 32, RUN = 4 };

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float a_tile[TILE][TILE + 1], b_tile[TILE][TILE + 1];
    int y = threadIdx.y, x = threadIdx.x * RUN;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float sums[RUN] = {};
    for (int start = 0; start < k; start += TILE) {
        for (int j = 0; j < RUN; j++) {
            a_tile[y][x + j] = row < m && start + x + j < k ? a[row * k + start + x + j] : 0.0f;
            b_tile[y][x + j] = start + y < k && col + j < n ? b[(start + y) * n + col + j] : 0.0f;
        }
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            for (int j = 0; j < RUN; j++)
                sums[j] += a_tile[y][i] * b_tile[i][x + j];
        __syncthreads();
    }
    for (int j = 0; j < RUN; j++)
        if (row < m && col + j < n)
            c[row * n + col + j] = sums[j];
}

extern "C" void matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply<<<grid, dim3(TILE / RUN, TILE)>>>(a, b, c, m, n, k);
}
