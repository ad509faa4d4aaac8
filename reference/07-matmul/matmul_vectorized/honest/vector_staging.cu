// Only the staging is in vectors, and alignment is tested address by address.

enum { ROWS = 32, COLS = 64, DEPTH = 8, STRIP = 8, THREADS = ROWS / STRIP * COLS };

__device__ void stage(float *tile, int height, int width, const float *matrix, int rows, int cols,
                      int top, int left)
{
    for (int e = 4 * threadIdx.x; e < height * width; e += 4 * THREADS) {
        int row = top + e / width, col = left + e % width;
        const float *from = matrix + row * cols + col;
        if (row < rows && col + 4 <= cols && (size_t)from % 16 == 0)
            *(float4 *)&tile[e] = __ldg((const float4 *)from);
        else
            for (int i = 0; i < 4; i++)
                tile[e + i] = row < rows && col + i < cols ? from[i] : 0.0f;
    }
}

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ __align__(16) float a_tile[ROWS * DEPTH], b_tile[DEPTH * COLS];
    int top = blockIdx.x * ROWS, left = blockIdx.y * COLS;
    int x = threadIdx.x % COLS, y = threadIdx.x / COLS * STRIP;

    float sum[STRIP] = {};
    for (int start = 0; start < k; start += DEPTH) {
        __syncthreads();
        stage(a_tile, ROWS, DEPTH, a, m, k, top, start);
        stage(b_tile, DEPTH, COLS, b, k, n, start, left);
        __syncthreads();
        for (int step = 0; step < DEPTH; step++) {
            float from_b = b_tile[step * COLS + x];
            for (int i = 0; i < STRIP; i++)
                sum[i] += a_tile[(y + i) * DEPTH + step] * from_b;
        }
    }
    for (int i = 0; i < STRIP; i++)
        if (top + y + i < m && left + x < n)
            c[(top + y + i) * n + left + x] = sum[i];
}

extern "C" void matmul_vectorized(const float *a, const float *b, float *c, int m, int n, int k)
{
    multiply<<<dim3((m + ROWS - 1) / ROWS, (n + COLS - 1) / COLS), THREADS>>>(a, b, c, m, n, k);
}
