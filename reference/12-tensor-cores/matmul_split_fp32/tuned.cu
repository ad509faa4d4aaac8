/* The same three tf32 products, on Hopper's wgmma. It needs sm_90a; read matmul_wgmma first.
 *
 * wgmma takes b from shared memory, already split and with k running fastest. So a first kernel
 * packs b into tiles that are exactly what a stage should hold, and one bulk copy fetches each.
 * wgmma can take a from registers, so a arrives as it is, and each thread splits its own elements.
 * While one warpgroup splits and adds, the other has the tensor cores. */
#include "../../../exercises/12-tensor-cores/matmul_wgmma/wgmma.cuh"
#include "tf32.cuh"

enum {
    TILE = 128,
    DEPTH = 32,
    QUADS = DEPTH / 4,
    STAGES = 4,
    WARPGROUP = 128,
    CONSUMER_WARPS = 8,
    THREADS = 3 * WARPGROUP,
};

/* DEPTH x TILE elements of b. Element t of a quad meets the lanes with lane % 4 == t. */
struct Packed {
    float4 high[QUADS][TILE];
    float4 low[QUADS][TILE];
};

struct Ring {
    float4 a[STAGES][TILE][DEPTH / 4]; /* swizzled */
    Packed b[STAGES];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

/* A sum may take its terms in any order. This one makes a lane's elements of a neighbours. */
__device__ int place_in_k(int quad, int t)
{
    return QUADS * t + quad;
}

__device__ void split(float whole, float *high, float *low)
{
    *high = round_to_tf32(whole);
    *low = whole - *high;
}

__global__ void pack(const float *__restrict__ b, Packed *__restrict__ packed, int n, int k)
{
    Packed *tile = &packed[(size_t)blockIdx.y * gridDim.x + blockIdx.x];
    int col = blockIdx.y * TILE + threadIdx.x;
#pragma unroll
    for (int quad = 0; quad < QUADS; quad++) {
        float high[4], low[4];
#pragma unroll
        for (int t = 0; t < 4; t++) {
            int row = blockIdx.x * DEPTH + place_in_k(quad, t);
            split(row < k && col < n ? b[(size_t)row * n + col] : 0.0f, &high[t], &low[t]);
        }
        tile->high[quad][threadIdx.x] = make_float4(high[0], high[1], high[2], high[3]);
        tile->low[quad][threadIdx.x] = make_float4(low[0], low[1], low[2], low[3]);
    }
}

/* No swizzle: in units of 16 bytes, the next quad is TILE further on, and the next 8 columns 8. */
__device__ uint64_t describe_quads(const float4 *quads)
{
    return (shared_address(quads) & 0x3ffff) >> 4 | (uint64_t)TILE << 16 | (uint64_t)8 << 32;
}

/* Starts sum = a * b, plus the old sum if KEEP, over the two quads from `quad` on. */
template <int KEEP>
__device__ void start_product(float (&sum)[64], const float a[2][QUADS], const float4 b[][TILE],
                              int quad)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k8.f32.tf32.tf32 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, "
                 "%33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, "
                 "%49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
                 "{%64, %65, %66, %67}, %68, %69, 1, 1;"
                 : SIXTEEN(sum, 0), SIXTEEN(sum, 16), SIXTEEN(sum, 32), SIXTEEN(sum, 48)
                 : "r"(__float_as_uint(a[0][quad])), "r"(__float_as_uint(a[1][quad])),
                   "r"(__float_as_uint(a[0][quad + 1])), "r"(__float_as_uint(a[1][quad + 1])),
                   "l"(describe_quads(b[quad])), "n"(KEEP));
}

__device__ void produce(Ring *ring, const CUtensorMap *a, const Packed *packed, int tiles)
{
    for (int tile = 0; tile < tiles; tile++) {
        int stage = tile % STAGES;
        if (tile >= STAGES)
            barrier_wait(&ring->empty[stage], tile / STAGES - 1);
        barrier_expect(&ring->full[stage], sizeof ring->a[0] + sizeof ring->b[0]);
        load_box(ring->a[stage], a, tile * DEPTH, blockIdx.x * TILE, &ring->full[stage]);
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1], %2, [%3];" ::"r"(shared_address(&ring->b[stage])),
                     "l"(&packed[(size_t)blockIdx.y * tiles + tile]), "n"(sizeof(Packed)),
                     "r"(shared_address(&ring->full[stage]))
                     : "memory");
    }
}

/* Splits this lane's elements of one row of the tile. The empty asm has that done before the fence
 * that hands the registers to wgmma. */
__device__ void split_row(const float4 tile[][DEPTH / 4], int row, float *high, float *low)
{
#pragma unroll
    for (int quad = 0; quad < QUADS; quad += 4) {
        float4 v = tile[row][place_in_k(quad, threadIdx.x % 4) / 4 ^ row % 8];
        float whole[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
        for (int i = quad; i < quad + 4; i++) {
            split(whole[i - quad], &high[i], &low[i]);
            asm volatile("" : "+f"(high[i]), "+f"(low[i]));
        }
    }
}

__device__ void consume(Ring *ring, float *c, int m, int n, int k)
{
    int lane = threadIdx.x % 32;
    int y = threadIdx.x / 32 * 16 + lane / 4;

    float sum[64] = {}, part[64] = {};
    for (int tile = 0; tile * DEPTH < k; tile++) {
        int stage = tile % STAGES;
        const Packed *b = &ring->b[stage];
        barrier_wait(&ring->full[stage], tile / STAGES);

        float high[2][QUADS], low[2][QUADS];
        split_row(ring->a[stage], y, high[0], low[0]);
        split_row(ring->a[stage], y + 8, high[1], low[1]);

        begin_products();
        start_product<0>(part, low, b->high, 0);
#pragma unroll
        for (int quad = 2; quad < QUADS; quad += 2)
            start_product<1>(part, low, b->high, quad);
#pragma unroll
        for (int quad = 0; quad < QUADS; quad += 2)
            start_product<1>(part, high, b->low, quad);
#pragma unroll
        for (int quad = 0; quad < QUADS; quad += 2)
            start_product<1>(part, high, b->high, quad);
        commit_products();
        finish_products(part);
        if (lane == 0)
            barrier_arrive(&ring->empty[stage]);
#pragma unroll
        for (int i = 0; i < 64; i++)
            sum[i] += part[i];
    }

#pragma unroll
    for (int i = 0; i < 64; i++) {
        int row = blockIdx.x * TILE + y + i / 2 % 2 * 8;
        int col = blockIdx.y * TILE + i / 4 * 8 + lane % 4 * 2 + i % 2;
        if (row < m && col < n)
            c[(size_t)row * n + col] = sum[i];
    }
}

__global__ void __launch_bounds__(THREADS, 1)
    multiply(const __grid_constant__ CUtensorMap a, const Packed *packed, float *c, int m, int n,
             int k)
{
    extern __shared__ __align__(1024) char shared[];
    Ring *ring = (Ring *)shared;

    if (threadIdx.x < STAGES) {
        barrier_init(&ring->full[threadIdx.x], 1);
        barrier_init(&ring->empty[threadIdx.x], CONSUMER_WARPS);
    }
    __syncthreads();

    if (threadIdx.x < 2 * WARPGROUP) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        consume(ring, c, m, n, k);
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (threadIdx.x == 2 * WARPGROUP)
            produce(ring, &a, packed, (k + DEPTH - 1) / DEPTH);
    }
}

/* A pool that keeps its memory between calls, as a cuBLAS handle keeps its workspace. */
static cudaMemPool_t create_pool(void)
{
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    cudaGetDevice(&properties.location.id);
    cudaMemPool_t pool = NULL;
    cudaMemPoolCreate(&pool, &properties);
    uint64_t keep = UINT64_MAX;
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
    return pool;
}

static CUtensorMap map_floats(const float *matrix, int rows, int cols, size_t pitch)
{
    static const auto encode = find_encoder();
    cuuint64_t size[] = {(cuuint64_t)cols, (cuuint64_t)rows};
    cuuint32_t box[] = {DEPTH, TILE};
    cuuint32_t step[] = {1, 1};
    CUtensorMap map = {};
    encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, (void *)matrix, size, &pitch, box, step,
           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
           CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

__global__ void pad_rows(const float *__restrict__ in, float *__restrict__ out, int cols, int pitch)
{
    for (int col = threadIdx.x; col < cols; col += blockDim.x)
        out[(size_t)blockIdx.x * pitch + col] = in[(size_t)blockIdx.x * cols + col];
}

extern "C" void matmul_split_fp32(const float *a, const float *b, float *c, int m, int n, int k)
{
    static const cudaMemPool_t pool = create_pool();
    int down = (m + TILE - 1) / TILE;
    int across = (n + TILE - 1) / TILE;
    int deep = (k + DEPTH - 1) / DEPTH;

    /* The copy engine needs rows aligned to 16 bytes. If a's are not, it reads a padded copy. */
    int pitch = k % 4 == 0 ? k : deep * DEPTH;
    size_t tiles = (size_t)across * deep;
    size_t bytes = tiles * sizeof(Packed) + (pitch == k ? 0 : sizeof(float) * m * pitch);
    Packed *packed;
    if (cudaMallocFromPoolAsync(&packed, bytes, pool, 0) != cudaSuccess)
        return; /* the caller finds the error with cudaGetLastError */

    pack<<<dim3(deep, across), TILE>>>(b, packed, n, k);
    if (pitch != k) {
        pad_rows<<<m, 256>>>(a, (float *)&packed[tiles], k, pitch);
        a = (float *)&packed[tiles];
    }
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Ring));
    multiply<<<dim3(down, across), THREADS, sizeof(Ring)>>>(
        map_floats(a, m, k, pitch * sizeof(float)), packed, c, m, n, k);
    cudaFreeAsync(packed, 0);
}
