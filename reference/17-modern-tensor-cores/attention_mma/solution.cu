/* FlashAttention on tensor cores: a warp owns 16 queries, and meets the keys a tile at a time.
 *
 * The scores come out of one product in just the lanes that need them for the next, so they never
 * leave the registers. A lane holds parts of two rows, which it shares with three neighbours. */
#include "tiles.cuh"

enum { DIM = TILE_WIDTH, KEYS = 64, WARPS = 8, QUERIES = 16 * WARPS, THREADS = 32 * WARPS };

typedef FragmentC Scores[KEYS / 8];

/* What a lane knows so far of its two rows. Element e of a fragment is in row e / 2. */
struct Running {
    float largest[2];
    float sum[2]; /* of this lane's weights only */
    FragmentC mix[DIM / 8];
};

__device__ void score(Scores &scores, const FragmentA (&query)[DIM / 16], const Tile<KEYS> *keys)
{
#pragma unroll
    for (int d = 0; d < DIM / 16; d++) {
#pragma unroll
        for (int j = 0; j < KEYS / 8; j += 2) {
            FragmentB key[2];
            load_bt(key, keys, 8 * j, 16 * d);
            mma(&scores[j], query[d], key[0]);
            mma(&scores[j + 1], query[d], key[1]);
        }
    }
}

/* A key of zeros would score 0, and so get some weight. */
__device__ void keep_first(Scores &scores, int count)
{
#pragma unroll
    for (int j = 0; j < KEYS / 8; j++)
#pragma unroll
        for (int e = 0; e < 4; e++)
            if (8 * j + (int)threadIdx.x % 4 * 2 + e % 2 >= count)
                scores[j].x[e] = -INFINITY;
}

/* Turns one row's scores into weights, and shrinks what was summed under the old maximum. */
__device__ void weigh(Running *running, Scores &scores, int row)
{
    const float scale = 1.44269504f / 8; /* log2(e) / sqrt(DIM), for exp2f */
    float largest = running->largest[row];
#pragma unroll
    for (FragmentC &part : scores)
        largest = fmaxf(largest, fmaxf(part.x[2 * row], part.x[2 * row + 1]));
    largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, 1));
    largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, 2));

    float shrink = exp2f((running->largest[row] - largest) * scale);
    running->largest[row] = largest;
    running->sum[row] *= shrink;
#pragma unroll
    for (int e = 2 * row; e < 2 * row + 2; e++) {
#pragma unroll
        for (FragmentC &part : running->mix)
            part.x[e] *= shrink;
#pragma unroll
        for (FragmentC &part : scores) {
            part.x[e] = exp2f(part.x[e] * scale - largest * scale);
            running->sum[row] += part.x[e];
        }
    }
}

__device__ void mix_in(Running *running, const Scores &weights, const Tile<KEYS> *values)
{
#pragma unroll
    for (int j = 0; j < KEYS / 8; j += 2) {
        const float *left = weights[j].x, *right = weights[j + 1].x;
        FragmentA weight = {{pack(left[0], left[1]), pack(left[2], left[3]),
                             pack(right[0], right[1]), pack(right[2], right[3])}};
#pragma unroll
        for (int d = 0; d < DIM / 8; d += 2) {
            FragmentB value[2];
            load_b(value, values, 8 * j, 8 * d);
            mma(&running->mix[d], weight, value[0]);
            mma(&running->mix[d + 1], weight, value[1]);
        }
    }
}

__device__ void store_mix(const Running *running, half *out, int m, int top)
{
    float sum[2] = {running->sum[0], running->sum[1]};
    for (float &total : sum) {
        total += __shfl_xor_sync(0xffffffff, total, 1);
        total += __shfl_xor_sync(0xffffffff, total, 2);
    }
#pragma unroll
    for (int d = 0; d < DIM / 8; d++) {
        const float *x = running->mix[d].x;
        store_c(out, m, DIM, top, 8 * d,
                {{x[0] / sum[0], x[1] / sum[0], x[2] / sum[1], x[3] / sum[1]}});
    }
}

__global__ void __launch_bounds__(THREADS, 2)
    attend(const half *q, const half *k, const half *v, half *out, int m, int n)
{
    __shared__ Tile<QUERIES> queries;
    __shared__ Tile<KEYS> keys[2], values[2];
    int head = blockIdx.y, top = blockIdx.x * QUERIES, y = threadIdx.x / 32 * 16;
    k += head * n * DIM;
    v += head * n * DIM;

    start_tile<THREADS>(&queries, &q[head * m * DIM], m, DIM, top, 0);
    start_tile<THREADS>(&keys[0], k, n, DIM, 0, 0);
    start_tile<THREADS>(&values[0], v, n, DIM, 0, 0);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    FragmentA query[DIM / 16];
#pragma unroll
    for (int d = 0; d < DIM / 16; d++)
        query[d] = load_a(&queries, y, 16 * d);

    Running running = {{-INFINITY, -INFINITY}, {}, {}};
    for (int first = 0, now = 0; first < n; first += KEYS, now ^= 1) {
        if (first + KEYS < n) {
            start_tile<THREADS>(&keys[now ^ 1], k, n, DIM, first + KEYS, 0);
            start_tile<THREADS>(&values[now ^ 1], v, n, DIM, first + KEYS, 0);
        }
        __pipeline_commit();

        Scores scores = {};
        score(scores, query, &keys[now]);
        if (n - first < KEYS)
            keep_first(scores, n - first);
        weigh(&running, scores, 0);
        weigh(&running, scores, 1);
        mix_in(&running, scores, &values[now]);

        __pipeline_wait_prior(0);
        __syncthreads();
    }
    store_mix(&running, &out[head * m * DIM], m, top + y);
}

extern "C" void attention_mma(const half *q, const half *k, const half *v, half *out, int heads,
                              int m, int n)
{
    attend<<<dim3((m + QUERIES - 1) / QUERIES, heads), THREADS>>>(q, k, v, out, m, n);
}
