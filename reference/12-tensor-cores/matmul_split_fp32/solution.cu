/* A float product from three tf32 products.
 *
 * A float is very nearly the sum of two tf32 numbers, high and low, so
 *     a * b = a.high * b.high + a.high * b.low + a.low * b.high
 * but for a term 2^-22 times as large. tf32 has a float's exponent, so no magnitude is out of
 * range. Tensor cores cut their sums off where an add would round them, an error that always points
 * the same way. So each short sum is made on its own, and joins the long one by an ordinary add. */
#include "tf32.cuh"

enum {
    TILE = 128, /* a block's share of c is TILE x TILE */
    DEPTH = 16, /* how much of k is staged at a time */
    DOWN = 4,   /* a warp's share is DOWN x ACROSS fragments of 16 x 8 */
    ACROSS = 4,
    WARPS_ACROSS = TILE / (8 * ACROSS),
    THREADS = 32 * WARPS_ACROSS * TILE / (16 * DOWN),
    SHARE = TILE * DEPTH / THREADS, /* elements of each tile that a thread fetches */
    A_PITCH = DEPTH + 4,            /* paddings that put a fragment's lanes in different banks */
    B_PITCH = TILE + 8,
};

template <int COUNT> struct Split {
    Fragment<COUNT> high, low;
};

template <int COUNT> __device__ Split<COUNT> split(Fragment<COUNT> whole)
{
    Split<COUNT> parts;
    for (int e = 0; e < COUNT; e++) {
        parts.high.x[e] = round_to_tf32(whole.x[e]);
        parts.low.x[e] = whole.x[e] - parts.high.x[e]; /* exact */
    }
    return parts;
}

__device__ void add_product(FragmentC *sum, Split<4> a, Split<2> b)
{
    FragmentC part = {};
    mma_tf32(&part, a.low, b.high); /* small terms first */
    mma_tf32(&part, a.high, b.low);
    mma_tf32(&part, a.high, b.high);
    for (int e = 0; e < 4; e++)
        sum->x[e] += part.x[e];
}

/* This thread's elements of a tile that is WIDTH wide, with zeros past the edges. */
template <int WIDTH>
__device__ void fetch(float *held, const float *matrix, int rows, int cols, int top, int left)
{
    for (int i = 0; i < SHARE; i++) {
        int row = top + i * (THREADS / WIDTH) + threadIdx.x / WIDTH;
        int col = left + threadIdx.x % WIDTH;
        held[i] = row < rows && col < cols ? matrix[row * cols + col] : 0.0f;
    }
}

__global__ void __launch_bounds__(THREADS, 2)
    multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float a_tile[TILE][A_PITCH];
    __shared__ float b_tile[DEPTH][B_PITCH];

    int warp = threadIdx.x / 32;
    int y = warp / WARPS_ACROSS * 16 * DOWN;
    int x = warp % WARPS_ACROSS * 8 * ACROSS;
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;

    /* The next tiles travel to registers while these are multiplied. */
    float a_next[SHARE], b_next[SHARE];
    fetch<DEPTH>(a_next, a, m, k, top, 0);
    fetch<TILE>(b_next, b, k, n, 0, left);

    FragmentC sum[DOWN][ACROSS] = {};
    for (int start = 0; start < k; start += DEPTH) {
        for (int i = 0; i < SHARE; i++) {
            int e = i * THREADS + threadIdx.x;
            a_tile[e / DEPTH][e % DEPTH] = a_next[i];
            b_tile[e / TILE][e % TILE] = b_next[i];
        }
        __syncthreads();
        fetch<DEPTH>(a_next, a, m, k, top, start + DEPTH);
        fetch<TILE>(b_next, b, k, n, start + DEPTH, left);

#pragma unroll
        for (int step = 0; step < DEPTH; step += 8) {
            Split<2> b_part[ACROSS];
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                b_part[j] = split(load_b(&b_tile[step][x + 8 * j], B_PITCH));
#pragma unroll
            for (int i = 0; i < DOWN; i++) {
                Split<4> a_part = split(load_a(&a_tile[y + 16 * i][step], A_PITCH));
#pragma unroll
                for (int j = 0; j < ACROSS; j++)
                    add_product(&sum[i][j], a_part, b_part[j]);
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < DOWN; i++)
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
            store_c(c, m, n, top + y + 16 * i, left + x + 8 * j, sum[i][j]);
}

extern "C" void matmul_split_fp32(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply<<<grid, THREADS>>>(a, b, c, m, n, k);
}
