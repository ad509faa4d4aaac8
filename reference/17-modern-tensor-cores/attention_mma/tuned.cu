/* The same algorithm on Hopper's own instructions.
 *
 * - The copy engine keeps a ring of keys and values full, on the orders of one thread.
 * - A warpgroup owns 64 queries. wgmma reads keys and values straight from shared memory, and takes
 *   the weights from the registers in which the scores were left.
 * - Warpgroups never meet, so while one works out exponentials another has the tensor cores. */
#include "../../12-tensor-cores/matmul_wgmma/widths.cuh"
#include "mma.cuh"

enum {
    DIM = 64,
    KEYS = 128,
    STAGES = 3, /* one ahead, and one for a warpgroup that lags */
    GROUPS = 2,
    QUERIES = 64 * GROUPS,
    THREADS = 128 * GROUPS,
};

struct Ring {
    half q[QUERIES][DIM];
    half k[STAGES][KEYS][DIM];
    half v[STAGES][KEYS][DIM];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

/* What a lane knows so far of its two rows. Element i of an array of sums is in row i / 2 % 2. */
struct Running {
    float largest[2];
    float sum[2];
    float mix[DIM / 2];
};

/* Starts mix += weights * v, for 16 keys. The last 1 says that v is not transposed. */
__device__ void start_mix(float (&mix)[32], const unsigned *weights, uint64_t v)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
                 "{%32, %33, %34, %35}, %36, 1, 1, 1, 1;"
                 : SIXTEEN(mix, 0), SIXTEEN(mix, 16)
                 : "r"(weights[0]), "r"(weights[1]), "r"(weights[2]), "r"(weights[3]), "l"(v));
}

/* exp2f spends three more instructions on results too small to matter here. */
__device__ float quick_exp2(float x)
{
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ void weigh(Running *running, float (&scores)[KEYS / 2], int row)
{
    const float scale = 1.44269504f / 8; /* log2(e) / sqrt(DIM) */
    float largest = running->largest[row];
#pragma unroll
    for (int i = 2 * row; i < KEYS / 2; i += 4)
        largest = fmaxf(largest, fmaxf(scores[i], scores[i + 1]));
    largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, 1));
    largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, 2));

    float shrink = quick_exp2((running->largest[row] - largest) * scale);
    running->largest[row] = largest;
    running->sum[row] *= shrink;
#pragma unroll
    for (int e = 2 * row; e < 2 * row + 2; e++) {
#pragma unroll
        for (int i = e; i < DIM / 2; i += 4)
            running->mix[i] *= shrink;
#pragma unroll
        for (int i = e; i < KEYS / 2; i += 4) {
            scores[i] = quick_exp2(fmaf(scores[i], scale, -largest * scale));
            running->sum[row] += scores[i];
        }
    }
}

/* `count` is the number of keys that are left, from this tile's first. */
__device__ void mix_in(Running *running, float (&scores)[KEYS / 2], uint64_t v, int count)
{
    if (count < KEYS) {
#pragma unroll
        for (int i = 0; i < KEYS / 2; i++)
            if (i / 4 * 8 + (int)threadIdx.x % 4 * 2 + i % 2 >= count)
                scores[i] = -INFINITY;
    }
    weigh(running, scores, 0);
    weigh(running, scores, 1);

    unsigned weights[KEYS / 4];
#pragma unroll
    for (int i = 0; i < KEYS / 4; i++)
        weights[i] = pack(scores[2 * i], scores[2 * i + 1]);
    begin_products();
#pragma unroll
    for (int step = 0; step < KEYS / 16; step++)
        start_mix(running->mix, &weights[4 * step], v + step * (16 * DIM * sizeof(half) >> 4));
    commit_products();
    finish_products(running->mix);
}

__device__ void store_mix(const Running *running, half *out, int m, int top)
{
    float share[2];
#pragma unroll
    for (int row = 0; row < 2; row++) {
        float sum = running->sum[row] + __shfl_xor_sync(0xffffffff, running->sum[row], 1);
        share[row] = 1 / (sum + __shfl_xor_sync(0xffffffff, sum, 2));
    }
#pragma unroll
    for (int d = 0; d < DIM / 8; d++) {
        const float *x = &running->mix[4 * d];
        store_c(out, m, DIM, top, 8 * d,
                {{x[0] * share[0], x[1] * share[0], x[2] * share[1], x[3] * share[1]}});
    }
}

/* The maps stack the heads, so a last tile runs on into the next head. Those keys get no weight. */
__device__ void start_stage(Ring *ring, const CUtensorMap *k, const CUtensorMap *v, int tile, int n)
{
    int stage = tile % STAGES;
    if (tile * KEYS >= n)
        return;
    if (tile >= STAGES)
        barrier_wait(&ring->empty[stage], tile / STAGES - 1);
    barrier_expect(&ring->full[stage], 2 * sizeof ring->k[0] + (tile == 0 ? sizeof ring->q : 0));
    load_box(ring->k[stage], k, 0, blockIdx.y * n + tile * KEYS, &ring->full[stage]);
    load_box(ring->v[stage], v, 0, blockIdx.y * n + tile * KEYS, &ring->full[stage]);
}

__global__ void __launch_bounds__(THREADS, 2)
    attend(const __grid_constant__ CUtensorMap q, const __grid_constant__ CUtensorMap k,
           const __grid_constant__ CUtensorMap v, half *out, int m, int n)
{
    extern __shared__ __align__(1024) char shared[];
    Ring *ring = (Ring *)shared;
    int top = blockIdx.x * QUERIES;
    /* The shuffle shows the compiler that the value is the same in every lane. */
    int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);

    if (threadIdx.x == 0) {
        for (int stage = 0; stage < STAGES; stage++) {
            barrier_init(&ring->full[stage], 1);
            barrier_init(&ring->empty[stage], THREADS / 32);
        }
        start_stage(ring, &k, &v, 0, n);
        load_box(ring->q, &q, 0, blockIdx.y * m + top, &ring->full[0]);
    }
    __syncthreads();

    Running running = {{-INFINITY, -INFINITY}, {}, {}};
    uint64_t queries = describe(ring->q[warp / 4 * 64]);
    for (int tile = 0; tile * KEYS < n; tile++) {
        int stage = tile % STAGES;
        uint64_t keys = describe(ring->k[stage][0]);
        if (threadIdx.x == 0)
            start_stage(ring, &k, &v, tile + 1, n);
        __syncwarp();
        barrier_wait(&ring->full[stage], tile / STAGES);
        float scores[KEYS / 2];
        begin_products();
#pragma unroll
        for (int step = 0; step < DIM / 16; step++)
            start_half_product(scores, queries + 2 * step, keys + 2 * step, step > 0);
        commit_products();
        finish_products(scores);
        mix_in(&running, scores, describe(ring->v[stage][0]), n - tile * KEYS);
        if (threadIdx.x % 32 == 0)
            barrier_arrive(&ring->empty[stage]);
    }
    store_mix(&running, &out[blockIdx.y * m * DIM], m, top + 16 * warp);
}

extern "C" void attention_mma(const half *q, const half *k, const half *v, half *out, int heads,
                              int m, int n)
{
    cudaFuncSetAttribute(attend, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    attend<<<dim3((m + QUERIES - 1) / QUERIES, heads), THREADS, sizeof(Ring)>>>(
        map_matrix(q, heads * m, DIM, QUERIES), map_matrix(k, heads * n, DIM, KEYS),
        map_matrix(v, heads * n, DIM, KEYS), out, m, n);
}
