/* Register tiles again, but a warp takes the place of a thread, and a 16 x 16 fragment the place of
 * a float.
 *
 * One mma_sync does 4096 multiply-adds, so feeding it is the whole problem. Tiles are staged in
 * shared memory with 16-byte loads, and each warp reuses every fragment that it loads: 6 loads feed
 * 8 products. */
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

enum {
    FRAGMENT = 16,
    DOWN = 4, /* a warp's share of c is DOWN x ACROSS fragments */
    ACROSS = 2,
    TILE = 128, /* a block's share is TILE x TILE elements */
    DEPTH = 64, /* how much of k is staged at a time */
    WARPS_ACROSS = TILE / (ACROSS * FRAGMENT),
    THREADS = 32 * WARPS_ACROSS * TILE / (DOWN * FRAGMENT),
    PAD = 8, /* 16 bytes: rows stay aligned, and start in different banks */
};

typedef wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> FragmentA;
typedef wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> FragmentB;
typedef wmma::fragment<wmma::accumulator, 16, 16, 16, float> FragmentC;

/* The block copies part of a matrix, 8 halves at a time, with zeros past the edges. */
template <int ROWS, int COLS>
__device__ void stage(half tile[ROWS][COLS + PAD], const half *matrix, int rows, int cols, int top,
                      int left)
{
#pragma unroll
    for (int first = 0; first < ROWS * COLS; first += 8 * THREADS) {
        int y = (first + 8 * threadIdx.x) / COLS;
        int x = (first + 8 * threadIdx.x) % COLS;
        uint4 eight = {};
        if (top + y < rows && left + x < cols)
            eight = *(const uint4 *)&matrix[(top + y) * cols + left + x];
        *(uint4 *)&tile[y][x] = eight;
    }
}

__global__ void __launch_bounds__(THREADS, 2)
    multiply(const half *a, const half *b, float *c, int m, int n, int k)
{
    __shared__ __align__(32) half a_tile[TILE][DEPTH + PAD];
    __shared__ __align__(32) half b_tile[DEPTH][TILE + PAD];

    int warp = threadIdx.x / 32;
    int y = warp / WARPS_ACROSS * DOWN * FRAGMENT;
    int x = warp % WARPS_ACROSS * ACROSS * FRAGMENT;
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;

    FragmentC sum[DOWN][ACROSS];
    for (int i = 0; i < DOWN; i++)
        for (int j = 0; j < ACROSS; j++)
            wmma::fill_fragment(sum[i][j], 0.0f);

    for (int start = 0; start < k; start += DEPTH) {
        stage<TILE, DEPTH>(a_tile, a, m, k, top, start);
        stage<DEPTH, TILE>(b_tile, b, k, n, start, left);
        __syncthreads();

        for (int step = 0; step < DEPTH; step += FRAGMENT) {
            FragmentA a_part;
            FragmentB b_part[ACROSS];
            for (int j = 0; j < ACROSS; j++)
                wmma::load_matrix_sync(b_part[j], &b_tile[step][x + j * FRAGMENT], TILE + PAD);
            for (int i = 0; i < DOWN; i++) {
                wmma::load_matrix_sync(a_part, &a_tile[y + i * FRAGMENT][step], DEPTH + PAD);
                for (int j = 0; j < ACROSS; j++)
                    wmma::mma_sync(sum[i][j], a_part, b_part[j], sum[i][j]);
            }
        }
        __syncthreads();
    }

    /* Sizes are multiples of 16, so a fragment is wholly inside c or wholly outside. */
    for (int i = 0; i < DOWN; i++) {
        for (int j = 0; j < ACROSS; j++) {
            int row = top + y + i * FRAGMENT;
            int col = left + x + j * FRAGMENT;
            if (row < m && col < n)
                wmma::store_matrix_sync(&c[row * n + col], sum[i][j], n, wmma::mem_row_major);
        }
    }
}

extern "C" void matmul_wmma(const half *a, const half *b, float *c, int m, int n, int k)
{
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply<<<grid, THREADS>>>(a, b, c, m, n, k);
}
