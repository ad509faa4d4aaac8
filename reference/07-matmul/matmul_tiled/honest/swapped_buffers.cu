// Small tiles in two buffers that change places, with one barrier in each phase.

enum { TILE = 8 };

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    extern __shared__ float shared[];
    float *tiles = shared, *spare = shared + 2 * TILE * TILE;
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;

    float sum = 0.0f;
    for (int start = 0; start < k; start += TILE) {
        tiles[y * TILE + x] = a[min(row, m - 1) * k + min(start + x, k - 1)];
        tiles[(TILE + y) * TILE + x] = b[min(start + y, k - 1) * n + min(col, n - 1)];
        __syncthreads();
        for (int i = 0; i < min(TILE, k - start); i++)
            sum += tiles[y * TILE + i] * tiles[(TILE + i) * TILE + x];
        float *used = tiles;
        tiles = spare;
        spare = used;
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}

extern "C" void matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply<<<grid, dim3(TILE, TILE), 4 * TILE * TILE * sizeof(float)>>>(a, b, c, m, n, k);
}
