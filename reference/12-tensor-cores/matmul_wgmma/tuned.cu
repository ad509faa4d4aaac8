/* The wgmma product, with the tensor cores kept busy from the first tile to the last.
 *
 * - Tiles are 128 x 256, and the producer gives up registers to make room for their sums.
 * - Blocks work in pairs that need the same tile of b. Each fetches half, and delivers it to both.
 * - A block stays for many tiles of c, so the ring refills while a result is being stored.
 * - Results leave through shared memory and the copy engine, which nobody waits for.
 * - A product too small to fill the GPU with such tiles gets narrow ones. */
#include "wgmma.cuh"

enum {
    ROWS = 128,
    DEPTH = 64,
    STAGES = 4,
    PAIR = 2,
    BAND = 8, /* tiles are visited in bands of this many pairs down, which share data in L2 */
    WARPGROUP = 128,
    CONSUMER_WARPS = 8,
    THREADS = 3 * WARPGROUP,
};

template <int COLS> struct Ring {
    half a[STAGES][ROWS][DEPTH];
    half bt[STAGES][COLS][DEPTH];
    half c[CONSUMER_WARPS][2][16][64];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

/* The tiles of c, counted in pairs. */
struct Tiling {
    int down, across, deep;
};

/* Arrives at this barrier's twin in block `rank` of the pair. */
__device__ void barrier_arrive(uint64_t *barrier, int rank)
{
    asm volatile(
        "{ .reg .b32 twin;\n"
        "  mapa.shared::cluster.u32 twin, %0, %1;\n"
        "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(shared_address(barrier)),
        "r"(rank)
        : "memory");
}

__device__ void pair_sync(void)
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ void load_box_for_pair(void *to, const CUtensorMap *map, int col, int row,
                                  uint64_t *barrier)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(to)),
                 "l"(map), "r"(col), "r"(row), "r"(shared_address(barrier)),
                 "h"((unsigned short)((1 << PAIR) - 1))
                 : "memory");
}

__device__ void store_box(const CUtensorMap *map, int col, int row, const void *from)
{
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];\n"
                 "cp.async.bulk.commit_group;" ::"l"(map),
                 "r"(col), "r"(row), "r"(shared_address(from))
                 : "memory");
}

/* Start sum = a * transpose(b), plus the old sum if `keep`, for 64 and for 256 columns. */
__device__ void start_product(float (&sum)[32], uint64_t a, uint64_t b, int keep)
{
    asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %34, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
                 "%32, %33, keep, 1, 1, 0, 0; }"
                 : SIXTEEN(sum, 0), SIXTEEN(sum, 16)
                 : "l"(a), "l"(b), "r"(keep));
}

__device__ void start_product(float (&sum)[128], uint64_t a, uint64_t b, int keep)
{
    asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %130, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, "
                 "%33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, "
                 "%49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, "
                 "%65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, "
                 "%81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, "
                 "%97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, "
                 "%110, %111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, "
                 "%123, %124, %125, %126, %127}, "
                 "%128, %129, keep, 1, 1, 0, 0; }"
                 : SIXTEEN(sum, 0), SIXTEEN(sum, 16), SIXTEEN(sum, 32), SIXTEEN(sum, 48),
                   SIXTEEN(sum, 64), SIXTEEN(sum, 80), SIXTEEN(sum, 96), SIXTEEN(sum, 112)
                 : "l"(a), "l"(b), "r"(keep));
}

/* The column and row where this block's share of pair number `index` starts. */
template <int COLS> __device__ int2 corner_of(int index, Tiling tiling)
{
    int band_top = index / (BAND * tiling.across) * BAND;
    int height = min(BAND, tiling.down - band_top);
    int within = index - band_top * tiling.across;
    return make_int2(within / height * COLS,
                     ((band_top + within % height) * PAIR + blockIdx.x % PAIR) * ROWS);
}

template <int COLS>
__device__ void produce(Ring<COLS> *ring, const CUtensorMap *a, const CUtensorMap *bt,
                        Tiling tiling)
{
    int share = blockIdx.x % PAIR * (COLS / PAIR);
    unsigned turn = 0;
    for (int index = blockIdx.x / PAIR; index < tiling.down * tiling.across;
         index += gridDim.x / PAIR) {
        int2 corner = corner_of<COLS>(index, tiling);
        for (int tile = 0; tile < tiling.deep; tile++, turn++) {
            int stage = turn % STAGES;
            uint64_t *full = &ring->full[stage];
            if (turn >= STAGES)
                barrier_wait(&ring->empty[stage], turn / STAGES - 1);
            barrier_expect(full, sizeof ring->a[0] + sizeof ring->bt[0]);
            load_box(ring->a[stage], a, tile * DEPTH, corner.y, full);
            load_box_for_pair(ring->bt[stage][share], bt, tile * DEPTH, corner.x + share, full);
        }
    }
}

__device__ unsigned pack(const float *two)
{
    half2 halves = __floats2half2_rn(two[0], two[1]);
    return *(unsigned *)&halves;
}

/* A warp stores its 16 rows, 64 columns at a time, through two swizzled buffers in turn. */
template <int COUNT>
__device__ void store_rows(const float (&sum)[COUNT], half (*buffers)[16][64], unsigned *stores,
                           const CUtensorMap *c, int col, int row)
{
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int box = 0; box < COUNT / 32; box++) {
        half(*buffer)[64] = buffers[(*stores)++ % 2];
        if (lane == 0)
            asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
        __syncwarp();
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const float *v = &sum[32 * box + 8 * i];
            half *to = &buffer[lane % 16][((2 * i + lane / 16) ^ lane % 8) * 8];
            asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                             shared_address(to)),
                         "r"(pack(v)), "r"(pack(v + 2)), "r"(pack(v + 4)), "r"(pack(v + 6))
                         : "memory");
        }
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncwarp();
        if (lane == 0)
            store_box(c, col + 64 * box, row, buffer);
    }
}

/* Each warp tells both producers that it has finished with a stage. */
template <int COLS> __device__ void release(Ring<COLS> *ring, unsigned turn)
{
    if (threadIdx.x % 32 < PAIR)
        barrier_arrive(&ring->empty[turn % STAGES], threadIdx.x % 32);
}

template <int COLS> __device__ void consume(Ring<COLS> *ring, const CUtensorMap *c, Tiling tiling)
{
    /* The shuffle shows the compiler that the value is the same in every lane. */
    int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
    unsigned turn = 0, stores = 0;
    float sum[COLS / 2] = {};
    for (int index = blockIdx.x / PAIR; index < tiling.down * tiling.across;
         index += gridDim.x / PAIR) {
        for (int tile = 0; tile < tiling.deep; tile++, turn++) {
            int stage = turn % STAGES;
            uint64_t a = describe(ring->a[stage][warp / 4 * 64]);
            uint64_t bt = describe(ring->bt[stage][0]);
            barrier_wait(&ring->full[stage], turn / STAGES);
            begin_products();
#pragma unroll
            for (int step = 0; step < DEPTH / 16; step++)
                start_product(sum, a + 2 * step, bt + 2 * step, tile > 0 || step > 0);
            commit_products();
            asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
            if (tile > 0)
                release(ring, turn - 1);
        }
        finish_products(sum);
        release(ring, turn - 1);

        int2 corner = corner_of<COLS>(index, tiling);
        store_rows(sum, ring->c[warp], &stores, c, corner.x, corner.y + 16 * warp);
    }
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

template <int COLS>
__global__ void __launch_bounds__(THREADS, 1) __cluster_dims__(PAIR)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt,
             const __grid_constant__ CUtensorMap c, Tiling tiling)
{
    extern __shared__ __align__(1024) char shared[];
    Ring<COLS> *ring = (Ring<COLS> *)shared;

    if (threadIdx.x < STAGES) {
        barrier_init(&ring->full[threadIdx.x], 1);
        barrier_init(&ring->empty[threadIdx.x], PAIR * CONSUMER_WARPS);
    }
    pair_sync();

    if (threadIdx.x < 2 * WARPGROUP) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        consume(ring, &c, tiling);
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (threadIdx.x == 2 * WARPGROUP)
            produce(ring, &a, &bt, tiling);
    }
    pair_sync(); /* a block must outlive the arrivals that its twin sends it */
}

template <int COLS> static Tiling tiling_of(int m, int n, int k)
{
    return Tiling{(m - 1) / (PAIR * ROWS) + 1, (n - 1) / COLS + 1, (k - 1) / DEPTH + 1};
}

template <int COLS>
static void launch(const half *a, const half *bt, half *c, int m, int n, int k, int max_pairs)
{
    Tiling tiling = tiling_of<COLS>(m, n, k);
    int bytes = sizeof(Ring<COLS>);
    cudaFuncSetAttribute(multiply<COLS>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    multiply<COLS><<<PAIR * min(tiling.down * tiling.across, max_pairs), THREADS, bytes>>>(
        map_matrix(a, m, k, ROWS), map_matrix(bt, n, k, COLS / PAIR), map_matrix(c, m, n, 16),
        tiling);
}

extern "C" void matmul_wgmma(const half *a, const half *bt, half *c, int m, int n, int k)
{
    int device, multiprocessors;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);

    int max_pairs = multiprocessors / PAIR;
    Tiling wide = tiling_of<256>(m, n, k);
    if (2 * wide.down * wide.across > max_pairs)
        launch<256>(a, bt, c, m, n, k, max_pairs);
    else
        launch<64>(a, bt, c, m, n, k, max_pairs);
}
