/* Each thread computes PATCH x PATCH elements of c, and keeps their sums in registers.
 *
 * A column of PATCH values of a and a row of PATCH values of b make PATCH * PATCH products: 16
 * loads from shared memory feed 64 multiply-adds, where the tiled kernel needed 128. The same
 * threads now cover a far larger tile, so global loads fall too. */

enum {
    SIDE = 16,           /* a block is SIDE x SIDE threads */
    PATCH = 8,           /* a thread's share of c is PATCH x PATCH */
    TILE = SIDE * PATCH, /* a block's share is TILE x TILE */
    DEPTH = 8,           /* how much of k is staged at a time */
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
        /* There are more elements than threads, so the block walks over each tile. */
#pragma unroll
        for (int first = 0; first < TILE * DEPTH; first += THREADS) {
            int e = first + threadIdx.x;
            a_tile[e / DEPTH][e % DEPTH] =
                element_or_zero(a, m, k, top + e / DEPTH, start + e % DEPTH);
            b_tile[e / TILE][e % TILE] =
                element_or_zero(b, k, n, start + e / TILE, left + e % TILE);
        }
        __syncthreads();

        /* A thread's rows and columns are SIDE apart, so neighbouring threads read neighbouring
         * banks here, and write neighbouring elements of c below. */
        for (int step = 0; step < DEPTH; step++) {
            float a_part[PATCH], b_part[PATCH];
#pragma unroll
            for (int i = 0; i < PATCH; i++) {
                a_part[i] = a_tile[y + i * SIDE][step];
                b_part[i] = b_tile[step][x + i * SIDE];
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
