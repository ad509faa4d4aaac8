// Feed the tensor cores without bank conflicts. The lesson is in README.md.
#include "mma.cuh"

enum {
    ROWS = 128, /* a block's share of c is ROWS x COLS */
    COLS = 128,
    DEPTH = 64,
    WARP_ROWS = 64, /* and a warp's is WARP_ROWS x WARP_COLS */
    WARP_COLS = 32,
    THREADS = (ROWS / WARP_ROWS) * (COLS / WARP_COLS) * 32,
    PIECE = 8, /* halves in 16 bytes */
};

/* Where the element at (row, col) of a tile is kept. */
__device__ unsigned place(unsigned row, unsigned col)
{
    // TODO: swizzle.
    return row * DEPTH + col;
}

template <int HEIGHT>
__device__ void fill_tile(half *tile, const half *matrix, int rows, int cols, int top, int left)
{
#pragma unroll
    for (int first = 0; first < HEIGHT * DEPTH; first += THREADS * PIECE) {
        int y = (first + threadIdx.x * PIECE) / DEPTH;
        int x = (first + threadIdx.x * PIECE) % DEPTH;
        uint4 piece = {};
        if (top + y < rows && left + x < cols)
            piece = *(const uint4 *)&matrix[(top + y) * cols + left + x];
        *(uint4 *)&tile[place(y, x)] = piece;
    }
}

/* This lane's two halves of the 8 x 8 matrix with its corner at (row, col). */
__device__ unsigned load_pair(const half *tile, int row, int col)
{
    int lane = threadIdx.x % 32;
    return *(const unsigned *)&tile[place(row + lane / 4, col + lane % 4 * 2)];
}

__device__ FragmentA load_a(const half *tile, int row, int col)
{
    // TODO: one ldmatrix in place of four loads.
    return {{load_pair(tile, row, col), load_pair(tile, row + 8, col),
             load_pair(tile, row, col + 8), load_pair(tile, row + 8, col + 8)}};
}

__device__ FragmentB load_b(const half *tile, int row, int col)
{
    // TODO: and one in place of these two.
    return {{load_pair(tile, row, col), load_pair(tile, row, col + 8)}};
}

__global__ void __launch_bounds__(THREADS, 2)
    multiply(const half *a, const half *bt, half *c, int m, int n, int k)
{
    __shared__ __align__(128) half a_tile[ROWS * DEPTH], bt_tile[COLS * DEPTH];
    int top = blockIdx.y * ROWS, left = blockIdx.x * COLS;
    int warp = threadIdx.x / 32;
    int y = warp / (COLS / WARP_COLS) * WARP_ROWS, x = warp % (COLS / WARP_COLS) * WARP_COLS;
    FragmentC sum[WARP_ROWS / 16][WARP_COLS / 8] = {};

    for (int start = 0; start < k; start += DEPTH) {
        fill_tile<ROWS>(a_tile, a, m, k, top, start);
        fill_tile<COLS>(bt_tile, bt, n, k, left, start);
        __syncthreads();
#pragma unroll
        for (int step = 0; step < DEPTH; step += 16) {
            FragmentB b_parts[WARP_COLS / 8];
#pragma unroll
            for (int j = 0; j < WARP_COLS / 8; j++)
                b_parts[j] = load_b(bt_tile, x + 8 * j, step);
#pragma unroll
            for (int i = 0; i < WARP_ROWS / 16; i++) {
                FragmentA a_part = load_a(a_tile, y + 16 * i, step);
#pragma unroll
                for (int j = 0; j < WARP_COLS / 8; j++)
                    mma(&sum[i][j], a_part, b_parts[j]);
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < WARP_ROWS / 16; i++)
#pragma unroll
        for (int j = 0; j < WARP_COLS / 8; j++)
            store_c(c, m, n, top + y + 16 * i, left + x + 8 * j, sum[i][j]);
}

extern "C" void ldmatrix_swizzle(const half *a, const half *bt, half *c, int m, int n, int k)
{
    dim3 grid((n + COLS - 1) / COLS, (m + ROWS - 1) / ROWS);
    multiply<<<grid, THREADS>>>(a, bt, c, m, n, k);
}
