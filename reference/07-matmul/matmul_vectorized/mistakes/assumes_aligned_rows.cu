// Four floats inside the row are not enough: the row itself may be misaligned.
// expect: misaligned

enum {
    SIDE = 16,
    PATCH = 4,
    TILE = SIDE * PATCH,
    DEPTH = 16,
    THREADS = SIDE * SIDE,
};

__device__ float4 load4(const float *matrix, int rows, int cols, int row, int col)
{
    float4 v = {};
    if (row >= rows || col >= cols)
        return v;
    const float *p = &matrix[row * cols + col];
    if (col + 3 < cols)
        return *(const float4 *)p; // <- here
    v.x = p[0];
    v.y = col + 1 < cols ? p[1] : 0.0f;
    v.z = col + 2 < cols ? p[2] : 0.0f;
    v.w = col + 3 < cols ? p[3] : 0.0f;
    return v;
}

__device__ void store4(float *matrix, int rows, int cols, int row, int col, const float *v)
{
    if (row >= rows || col >= cols)
        return;
    float *p = &matrix[row * cols + col];
    if (cols % 4 == 0) {
        *(float4 *)p = make_float4(v[0], v[1], v[2], v[3]);
        return;
    }
    for (int i = 0; i < 4; i++)
        if (col + i < cols)
            p[i] = v[i];
}

__device__ int place(int thread, int i)
{
    return i / 4 * (4 * SIDE) + 4 * thread + i % 4;
}

__global__ void __launch_bounds__(THREADS, 2)
    multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ __align__(16) float a_tile[DEPTH][TILE + 4];
    __shared__ __align__(16) float b_tile[DEPTH][TILE];

    int x = threadIdx.x % SIDE;
    int y = threadIdx.x / SIDE;
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;

    float sum[PATCH][PATCH] = {};
    for (int start = 0; start < k; start += DEPTH) {
        for (int first = 0; first < TILE * DEPTH; first += 4 * THREADS) {
            int e = first + 4 * threadIdx.x;
            float4 from_a = load4(a, m, k, top + e / DEPTH, start + e % DEPTH);
            float4 from_b = load4(b, k, n, start + e / TILE, left + e % TILE);
            a_tile[e % DEPTH + 0][e / DEPTH] = from_a.x;
            a_tile[e % DEPTH + 1][e / DEPTH] = from_a.y;
            a_tile[e % DEPTH + 2][e / DEPTH] = from_a.z;
            a_tile[e % DEPTH + 3][e / DEPTH] = from_a.w;
            *(float4 *)&b_tile[e / TILE][e % TILE] = from_b;
        }
        __syncthreads();

        for (int step = 0; step < DEPTH; step++) {
            __align__(16) float a_part[PATCH], b_part[PATCH];
            for (int i = 0; i < PATCH; i += 4) {
                *(float4 *)&a_part[i] = *(const float4 *)&a_tile[step][place(y, i)];
                *(float4 *)&b_part[i] = *(const float4 *)&b_tile[step][place(x, i)];
            }
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    sum[i][j] += a_part[i] * b_part[j];
        }
        __syncthreads();
    }

    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j += 4)
            store4(c, m, n, top + place(y, i), left + place(x, j), &sum[i][j]);
}

extern "C" void matmul_vectorized(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply<<<grid, THREADS>>>(a, b, c, m, n, k);
}
