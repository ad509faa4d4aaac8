/* A float product from three tf32 products.
 *
 * A float is very nearly the sum of two tf32 numbers, high and low, so
 *     a * b = a.high * b.high + a.high * b.low + a.low * b.high
 * but for a term 2^-22 times as large. tf32 has a float's exponent, so no magnitude is out of
 * range. Tensor cores cut their sums off where an add would round them, an error that always points
 * the same way. So each short sum is made on its own, and joins the long one by an ordinary add.
 *
 * The rest is matmul_pipelined with fragments in place of floats. Splitting is ordinary arithmetic,
 * so a warp takes a large patch, and uses each fragment that it has split many times. */
#include "async_copy.cuh"
#include "tf32.cuh"

enum {
    TILE = 128, /* a block's share of c is TILE x TILE */
    STEPS = 2,  /* a stage holds this many fragments along k, which make one short sum */
    DEPTH = 8 * STEPS,
    DOWN = 4, /* a warp's share is DOWN x ACROSS fragments of 16 x 8 */
    ACROSS = 8,
    WARPS_ACROSS = TILE / (8 * ACROSS),
    THREADS = 32 * WARPS_ACROSS * TILE / (16 * DOWN),
    A_PITCH = DEPTH + 4, /* paddings that put a fragment's lanes in different banks */
    B_PITCH = TILE + 8,
};

struct __align__(16) Stage
{
    float a[TILE][A_PITCH];
    float b[DEPTH][B_PITCH];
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

__device__ void add_product(FragmentC *sum, const Split<4> a[STEPS], const Split<2> b[STEPS])
{
    FragmentC part = {};
    for (int step = 0; step < STEPS; step++) {
        mma_tf32(&part, a[step].low, b[step].high); /* small terms first */
        mma_tf32(&part, a[step].high, b[step].low);
        mma_tf32(&part, a[step].high, b[step].high);
    }
    for (int e = 0; e < 4; e++)
        sum->x[e] += part.x[e];
}

__device__ void multiply_stage(const Stage *stage, int x, int y, FragmentC sum[DOWN][ACROSS])
{
    Split<2> b_part[ACROSS][STEPS];
#pragma unroll
    for (int j = 0; j < ACROSS; j++)
        for (int step = 0; step < STEPS; step++)
            b_part[j][step] = split(load_b(&stage->b[8 * step][x + 8 * j], B_PITCH));
#pragma unroll
    for (int i = 0; i < DOWN; i++) {
        Split<4> a_part[STEPS];
        for (int step = 0; step < STEPS; step++)
            a_part[step] = split(load_a(&stage->a[y + 16 * i][8 * step], A_PITCH));
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
            add_product(&sum[i][j], a_part, b_part[j]);
    }
}

/* The block starts to copy both tiles, WIDTH floats at a time. */
template <int WIDTH>
__device__ void start_stage(Stage *stage, const float *a, const float *b, int m, int n, int k,
                            int start)
{
#pragma unroll
    for (int first = 0; first < TILE; first += WIDTH * THREADS / DEPTH) {
        int row = first + WIDTH * threadIdx.x / DEPTH;
        int col = WIDTH * threadIdx.x % DEPTH;
        start_copy<WIDTH>(&stage->a[row][col], a, m, k, blockIdx.y * TILE + row, start + col);
    }
#pragma unroll
    for (int first = 0; first < DEPTH; first += WIDTH * THREADS / TILE) {
        int row = first + WIDTH * threadIdx.x / TILE;
        int col = WIDTH * threadIdx.x % TILE;
        start_copy<WIDTH>(&stage->b[row][col], b, k, n, start + row, blockIdx.x * TILE + col);
    }
    __pipeline_commit();
}

template <int WIDTH>
__global__ void __launch_bounds__(THREADS, 2)
    multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ Stage ring[2];

    int warp = threadIdx.x / 32;
    int y = warp / WARPS_ACROSS * 16 * DOWN;
    int x = warp % WARPS_ACROSS * 8 * ACROSS;

    FragmentC sum[DOWN][ACROSS] = {};
    start_stage<WIDTH>(&ring[0], a, b, m, n, k, 0);
    for (int tile = 0; tile * DEPTH < k; tile++) {
        __pipeline_wait_prior(0);
        __syncthreads();
        /* Past the end of k this reads nothing, and the zeros go unused. */
        start_stage<WIDTH>(&ring[(tile + 1) % 2], a, b, m, n, k, (tile + 1) * DEPTH);
        multiply_stage(&ring[tile % 2], x, y, sum);
    }
    __pipeline_wait_prior(0);

#pragma unroll
    for (int i = 0; i < DOWN; i++)
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
            store_c(c, m, n, blockIdx.y * TILE + y + 16 * i, blockIdx.x * TILE + x + 8 * j,
                    sum[i][j]);
}

extern "C" void matmul_split_fp32(const float *a, const float *b, float *c, int m, int n, int k)
{
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    /* Rows are aligned for 16-byte copies only if both widths are multiples of 4. */
    if (n % 4 == 0 && k % 4 == 0)
        multiply<4><<<grid, THREADS>>>(a, b, c, m, n, k);
    else
        multiply<1><<<grid, THREADS>>>(a, b, c, m, n, k);
}
