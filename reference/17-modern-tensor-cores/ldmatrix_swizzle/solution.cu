/* Tiles lie swizzled in shared memory, and ldmatrix turns them into fragments.
 *
 * A row of a tile is 128 bytes, so without the swizzle the eight rows of a matrix would all start
 * in one bank. With it, both the stores along a row and the loads down a column use all 32. */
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
    return row * DEPTH + ((col / PIECE) ^ (row % 8)) * PIECE + col % PIECE;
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

/* Lanes 0 to 7 point at the rows of the first matrix, lanes 8 to 15 of the second, and so on. */
__device__ FragmentA load_a(const half *tile, int row, int col)
{
    int lane = threadIdx.x % 32;
    const half *piece = &tile[place(row + lane % 16, col + lane / 16 * PIECE)];
    FragmentA a;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a.x[0]), "=r"(a.x[1]), "=r"(a.x[2]), "=r"(a.x[3])
                 : "r"((unsigned)__cvta_generic_to_shared(piece))
                 : "memory");
    return a;
}

/* Two matrices, so only the addresses of lanes 0 to 15 count. */
__device__ FragmentB load_b(const half *tile, int row, int col)
{
    int lane = threadIdx.x % 32;
    const half *piece = &tile[place(row + lane % 8, col + lane / 8 % 2 * PIECE)];
    FragmentB b;
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(b.x[0]), "=r"(b.x[1])
                 : "r"((unsigned)__cvta_generic_to_shared(piece))
                 : "memory");
    return b;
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
