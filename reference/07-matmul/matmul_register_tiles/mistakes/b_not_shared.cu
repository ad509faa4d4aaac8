// Only a is staged. Each thread loads b for itself, as the threads above and below it do.
// expect: technique: repeated loads in b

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

    int x = threadIdx.x % SIDE;
    int y = threadIdx.x / SIDE;
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;

    float sum[PATCH][PATCH] = {};
    for (int start = 0; start < k; start += DEPTH) {

#pragma unroll
        for (int first = 0; first < TILE * DEPTH; first += THREADS) {
            int e = first + threadIdx.x;
            a_tile[e / DEPTH][e % DEPTH] =
                element_or_zero(a, m, k, top + e / DEPTH, start + e % DEPTH);
        }
        __syncthreads();

        for (int step = 0; step < DEPTH; step++) {
            float a_part[PATCH], b_part[PATCH];
#pragma unroll
            for (int i = 0; i < PATCH; i++) {
                a_part[i] = a_tile[y + i * SIDE][step];
                b_part[i] = element_or_zero(b, k, n, start + step, left + x + i * SIDE);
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
            int row = top + y + i * SIDE;
            int col = left + x + j * SIDE;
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
