// Right, but the tiles are filled a float at a time.
// expect: technique: in a per load

enum { ROWS = 32, COLS = 64, DEPTH = 8, STRIP = 8, THREADS = ROWS / STRIP * COLS };

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float a_tile[ROWS * DEPTH], b_tile[DEPTH * COLS];
    int top = blockIdx.x * ROWS, left = blockIdx.y * COLS;
    int x = threadIdx.x % COLS, y = threadIdx.x / COLS * STRIP;

    float sum[STRIP] = {};
    for (int start = 0; start < k; start += DEPTH) {
        __syncthreads();
        for (int e = threadIdx.x; e < ROWS * DEPTH; e += THREADS) {
            int row = top + e / DEPTH, col = start + e % DEPTH;
            a_tile[e] = row < m && col < k ? a[row * k + col] : 0.0f;
        }
        for (int e = threadIdx.x; e < DEPTH * COLS; e += THREADS) {
            int row = start + e / COLS, col = left + e % COLS;
            b_tile[e] = row < k && col < n ? b[row * n + col] : 0.0f;
        }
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
