/* Register tiles, with the next tiles on their way while this one is multiplied.
 *
 * cp.async copies from global to shared memory without passing through registers, and the thread
 * does not wait for it. With a ring of STAGES buffers, the trip to memory is hidden behind the
 * multiply-adds of earlier tiles, and one barrier for each tile is enough. */
#include "async_copy.cuh"

enum {
    SIDE = 16,           /* a block is SIDE x SIDE threads */
    PATCH = 8,           /* a thread's share of c is PATCH x PATCH */
    TILE = SIDE * PATCH, /* a block's share is TILE x TILE */
    DEPTH = 16,          /* how much of k one stage holds */
    STAGES = 2,
    THREADS = SIDE * SIDE,
};

/* The tile of a is transposed. Its padding spreads the copies over the banks. */
struct __align__(16) Stage
{
    float a[DEPTH][TILE + 4];
    float b[DEPTH][TILE];
};

/* a is copied a float at a time, which transposes it on the way. */
template <int B_WIDTH>
__device__ void start_stage(Stage *stage, const float *a, const float *b, int m, int n, int k,
                            int start)
{
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;
#pragma unroll
    for (int first = 0; first < TILE; first += THREADS / DEPTH) {
        int row = first + threadIdx.x / DEPTH;
        int col = threadIdx.x % DEPTH;
        start_copy<1>(&stage->a[col][row], a, m, k, top + row, start + col);
    }
#pragma unroll
    for (int first = 0; first < DEPTH; first += B_WIDTH * THREADS / TILE) {
        int row = first + B_WIDTH * threadIdx.x / TILE;
        int col = B_WIDTH * threadIdx.x % TILE;
        start_copy<B_WIDTH>(&stage->b[row][col], b, k, n, start + row, left + col);
    }
}

/* Where a thread's i-th row or column lies in the tile: in runs of 4, as in matmul_vectorized. */
__device__ int place(int thread, int i)
{
    return i / 4 * (4 * SIDE) + 4 * thread + i % 4;
}

__device__ void multiply_stage(const Stage *stage, int x, int y, float sum[PATCH][PATCH])
{
#pragma unroll
    for (int step = 0; step < DEPTH; step++) {
        __align__(16) float a_part[PATCH], b_part[PATCH];
#pragma unroll
        for (int i = 0; i < PATCH; i += 4) {
            *(float4 *)&a_part[i] = *(const float4 *)&stage->a[step][place(y, i)];
            *(float4 *)&b_part[i] = *(const float4 *)&stage->b[step][place(x, i)];
        }
#pragma unroll
        for (int i = 0; i < PATCH; i++) {
            /* Back and forth, so that each product shares an operand with the one before. */
#pragma unroll
            for (int along = 0; along < PATCH; along++) {
                int j = i % 2 ? PATCH - 1 - along : along;
                sum[i][j] += a_part[i] * b_part[j];
            }
        }
    }
}

template <int B_WIDTH>
__global__ void __launch_bounds__(THREADS, 2)
    multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ Stage ring[STAGES];

    /* A warp is 4 x 8 threads, which read fewer distinct values than 2 x 16 would. */
    int warp = threadIdx.x / 32;
    int lane = threadIdx.x % 32;
    int x = warp % 2 * 8 + lane % 8;
    int y = warp / 2 * 4 + lane / 8;
    int tiles = (k + DEPTH - 1) / DEPTH;

    for (int tile = 0; tile < STAGES - 1; tile++) {
        start_stage<B_WIDTH>(&ring[tile], a, b, m, n, k, tile * DEPTH);
        __pipeline_commit();
    }

    float sum[PATCH][PATCH] = {};
    for (int tile = 0; tile < tiles; tile++) {
        __pipeline_wait_prior(STAGES - 2); /* this thread's copies of this tile have landed */
        __syncthreads(); /* so have everyone's, and all are done with the tile before */

        int ahead = tile + STAGES - 1;
        if (ahead < tiles)
            start_stage<B_WIDTH>(&ring[ahead % STAGES], a, b, m, n, k, ahead * DEPTH);
        __pipeline_commit(); /* even an empty group: the wait counts them */

        multiply_stage(&ring[tile % STAGES], x, y, sum);
    }

#pragma unroll
    for (int i = 0; i < PATCH; i++) {
#pragma unroll
        for (int j = 0; j < PATCH; j++) {
            int row = blockIdx.y * TILE + place(y, i);
            int col = blockIdx.x * TILE + place(x, j);
            if (row < m && col < n)
                c[row * n + col] = sum[i][j];
        }
    }
}

extern "C" void matmul_pipelined(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    /* The rows of b are aligned for 16-byte copies only if n is a multiple of 4. */
    if (n % 4 == 0)
        multiply<4><<<grid, THREADS>>>(a, b, c, m, n, k);
    else
        multiply<1><<<grid, THREADS>>>(a, b, c, m, n, k);
}
