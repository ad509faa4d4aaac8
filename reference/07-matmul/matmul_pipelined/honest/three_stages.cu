// Three buffers, two barriers, and the toolkit's own copy function.

#include <cuda_pipeline.h>

enum { TILE = 32, DEPTH = 16, STRIP = 8, THREADS = TILE * TILE / STRIP };

struct Tiles {
    float a[TILE][DEPTH], b[DEPTH][TILE];
};

__device__ void fetch(float *to, const float *matrix, int rows, int cols, int row, int col)
{
    if (row < rows && col < cols)
        __pipeline_memcpy_async(to, &matrix[row * cols + col], sizeof(float));
    else
        *to = 0.0f;
}

__device__ void start_tiles(Tiles *to, const float *a, const float *b, int m, int n, int k, int t)
{
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, start = t * DEPTH;
    for (int e = threadIdx.x; start < k && e < TILE * DEPTH; e += THREADS) {
        fetch(&to->a[e / DEPTH][e % DEPTH], a, m, k, top + e / DEPTH, start + e % DEPTH);
        fetch(&to->b[e / TILE][e % TILE], b, k, n, start + e / TILE, left + e % TILE);
    }
    __pipeline_commit();
}

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ Tiles ring[3];
    int x = threadIdx.x % TILE, y = threadIdx.x / TILE * STRIP;

    float sum[STRIP] = {};
    start_tiles(&ring[0], a, b, m, n, k, 0);
    start_tiles(&ring[1], a, b, m, n, k, 1);
    for (int t = 0; t * DEPTH < k; t++) {
        __syncthreads();
        start_tiles(&ring[(t + 2) % 3], a, b, m, n, k, t + 2);
        __pipeline_wait_prior(2);
        __syncthreads();
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < STRIP; i++)
                sum[i] += ring[t % 3].a[y + i][step] * ring[t % 3].b[step][x];
    }

    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    for (int i = 0; i < STRIP; i++)
        if (row + i < m && col < n)
            c[(row + i) * n + col] = sum[i];
}

extern "C" void matmul_pipelined(const float *a, const float *b, float *c, int m, int n, int k)
{
    multiply<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), THREADS>>>(a, b, c, m, n, k);
}
