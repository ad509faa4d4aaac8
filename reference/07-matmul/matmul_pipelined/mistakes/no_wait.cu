// A barrier does not wait for copies.
// expect: race

#include "async_copy.cuh"

enum { TILE = 32, DEPTH = 16, STRIP = 8, THREADS = TILE * TILE / STRIP };

struct Tiles {
    float a[TILE][DEPTH], b[DEPTH][TILE];
};

__device__ void start_tiles(Tiles *to, const float *a, const float *b, int m, int n, int k, int t)
{
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, start = t * DEPTH;
    for (int e = threadIdx.x; start < k && e < TILE * DEPTH; e += THREADS) {
        start_copy<1>(&to->a[e / DEPTH][e % DEPTH], a, m, k, top + e / DEPTH, start + e % DEPTH);
        start_copy<1>(&to->b[e / TILE][e % TILE], b, k, n, start + e / TILE, left + e % TILE);
    }
    __pipeline_commit();
}

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ Tiles ring[2];
    int x = threadIdx.x % TILE, y = threadIdx.x / TILE * STRIP;

    float sum[STRIP] = {};
    start_tiles(&ring[0], a, b, m, n, k, 0);
    for (int t = 0; t * DEPTH < k; t++) {
        __syncthreads();
        start_tiles(&ring[(t + 1) % 2], a, b, m, n, k, t + 1);
        for (int step = 0; step < DEPTH; step++)
            for (int i = 0; i < STRIP; i++)
                sum[i] += ring[t % 2].a[y + i][step] * ring[t % 2].b[step][x];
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
