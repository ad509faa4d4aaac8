// Contiguous patches, and four neighbouring floats of each tile for a thread to load.

enum {
    SIDE = 16,
    PATCH = 8,
    TILE = SIDE * PATCH,
    DEPTH = 8,
    THREADS = SIDE * SIDE,
};

__device__ float element_or_zero(const float *matrix, int rows, int cols, int row, int col)
{
    return row < rows && col < cols ? matrix[row * cols + col] : 0.0f;
}

__global__ void __launch_bounds__(THREADS, 2)
    multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float a_tile[TILE][DEPTH];
    __shared__ float b_tile[DEPTH][TILE];

    int x = threadIdx.x % SIDE;
    int y = threadIdx.x / SIDE;
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;

    float sum[PATCH][PATCH] = {};
    for (int start = 0; start < k; start += DEPTH) {

#pragma unroll
        for (int i = 0; i < 4; i++) {
            int e = 4 * threadIdx.x + i;
            a_tile[e / DEPTH][e % DEPTH] =
                element_or_zero(a, m, k, top + e / DEPTH, start + e % DEPTH);
            b_tile[e / TILE][e % TILE] =
                element_or_zero(b, k, n, start + e / TILE, left + e % TILE);
        }
        __syncthreads();

        for (int step = 0; step < DEPTH; step++) {
            float a_part[PATCH], b_part[PATCH];
#pragma unroll
            for (int i = 0; i < PATCH; i++) {
                a_part[i] = a_tile[y * PATCH + i][step];
                b_part[i] = b_tile[step][x * PATCH + i];
            }
#pragma unroll
            for (int i = 0; i < PATCH; i++)
#pragma unroll
                for (int j = 0; j < PATCH; j++)
                    sum[i][j] += a_part[i] * b_part[j];
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < PATCH; i++) {
#pragma unroll
        for (int j = 0; j < PATCH; j++) {
            int row = top + y * PATCH + i;
            int col = left + x * PATCH + j;
            if (row < m && col < n)
                c[row * n + col] = sum[i][j];
        }
    }
}

extern "C" void matmul_register_tiles(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply<<<grid, THREADS>>>(a, b, c, m, n, k);
}
