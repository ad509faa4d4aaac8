/* What the tuned products share: all but the loop that multiplies.
 *
 * - A block stays for many tiles of c. Its producer gives up registers to make room for their sums.
 * - Blocks work in pairs that need one operand in common. Each fetches half, and delivers to both.
 * - Tiles are 128 high, and as wide as leaves the fewest multiprocessors idle in the last wave.
 *
 * A Product is a struct with a function template `consume`, and a constant SLICES, of which the
 * number of slices of k must be a multiple. Operands of any type are moved as if they were halves.
 */
#ifndef PERSISTENT_CUH
#define PERSISTENT_CUH

#include "results.cuh"
#include "widths.cuh"

#include <initializer_list>

enum {
    ROWS = 128,
    DEPTH = 64,
    PAIR = 2,
    BAND = 2048, /* tiles are visited in bands of this many rows, which share data in L2 */
    WARPGROUP = 128,
    CONSUMER_WARPS = 8,
    THREADS = 3 * WARPGROUP,
    RING_BYTES = 194 * 1024,
};

template <int COLS> struct Ring {
    static const int STAGES = RING_BYTES / ((ROWS + COLS) * DEPTH * sizeof(half));
    half a[STAGES][ROWS][DEPTH];
    half bt[STAGES][COLS][DEPTH];
    ResultBuffers results[CONSUMER_WARPS];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

/* A place in the ring. */
template <int COLS> struct Turn {
    int stage = 0, phase = 0;

    __device__ void advance(void)
    {
        if (++stage == Ring<COLS>::STAGES) {
            stage = 0;
            phase ^= 1;
        }
    }
};

/* The tiles of c, counted in pairs, whose two lie side by side or one above the other. */
struct Tiling {
    int cols;
    bool is_side_by_side;
    int down, across, deep;
};

struct Corner {
    int top, left;
};

#define FOR_OWN_TILES(index, tiling)                                             \
    for (int index = blockIdx.x / PAIR; index < (tiling).down * (tiling).across; \
         index += gridDim.x / PAIR)

/* Where this block's share of pair number `index` starts. Odd bands run backwards. */
template <int COLS> __device__ Corner corner_of(int index, Tiling tiling)
{
    int full_height = tiling.is_side_by_side ? BAND / ROWS : BAND / (PAIR * ROWS);
    int band = index / (full_height * tiling.across), band_top = band * full_height;
    int height = min(full_height, tiling.down - band_top);
    int within = index - band_top * tiling.across;
    int y = band_top + within % height, rank = blockIdx.x % PAIR;
    int x = band % 2 ? tiling.across - 1 - within / height : within / height;
    return tiling.is_side_by_side ? Corner{y * ROWS, (x * PAIR + rank) * COLS}
                                  : Corner{(y * PAIR + rank) * ROWS, x * COLS};
}

inline __device__ void pair_sync(void)
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/* Loads a tile; or, if it is common, this block's half of it, into both blocks. */
template <int HEIGHT>
__device__ void load_tile(half (&tile)[HEIGHT][DEPTH], bool is_common, const CUtensorMap *map,
                          int col, int row, uint64_t *barrier)
{
    int share = blockIdx.x % PAIR * (HEIGHT / PAIR);
    if (is_common)
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(
                         shared_address(tile[share])),
                     "l"(map), "r"(col), "r"(row + share), "r"(shared_address(barrier)),
                     "h"((unsigned short)((1 << PAIR) - 1))
                     : "memory");
    else
        load_box(tile, map, col, row, barrier);
}

template <int COLS>
__device__ void produce(Ring<COLS> *ring, const CUtensorMap *a, const CUtensorMap *bt,
                        Tiling tiling)
{
    Turn<COLS> turn;
    FOR_OWN_TILES (index, tiling) {
        Corner corner = corner_of<COLS>(index, tiling);
        for (int start = 0; start < tiling.deep * DEPTH; start += DEPTH, turn.advance()) {
            uint64_t *full = &ring->full[turn.stage];
            barrier_wait(&ring->empty[turn.stage], turn.phase ^ 1); /* passes on the first lap */
            barrier_expect(full, sizeof ring->a[0] + sizeof ring->bt[0]);
            load_tile(ring->bt[turn.stage], !tiling.is_side_by_side, bt, start, corner.left, full);
            load_tile(ring->a[turn.stage], tiling.is_side_by_side, a, start, corner.top, full);
        }
    }
}

/* A warp tells both producers that it has finished with a stage. */
template <int COLS> __device__ void release(Ring<COLS> *ring, int stage)
{
    if (threadIdx.x % 32 < PAIR)
        asm volatile("{ .reg .b32 twin;\n"
                     "  mapa.shared::cluster.u32 twin, %0, %1;\n"
                     "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(
                         shared_address(&ring->empty[stage])),
                     "r"(threadIdx.x % 32)
                     : "memory");
}

template <int COLS, typename Product>
__global__ void __launch_bounds__(THREADS, 1) __cluster_dims__(PAIR)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt,
             const __grid_constant__ ResultMaps c, Tiling tiling, Product product)
{
    extern __shared__ __align__(1024) char shared[];
    Ring<COLS> *ring = (Ring<COLS> *)shared;

    if (threadIdx.x < Ring<COLS>::STAGES) {
        barrier_init(&ring->full[threadIdx.x], 1);
        barrier_init(&ring->empty[threadIdx.x], PAIR * CONSUMER_WARPS);
    }
    if (threadIdx.x == 2 * WARPGROUP)
        asm volatile(
            "prefetch.tensormap [%0]; prefetch.tensormap [%1]; prefetch.tensormap [%2];" ::"l"(&a),
            "l"(&bt), "l"(&c.whole));
    pair_sync();

    if (threadIdx.x < 2 * WARPGROUP) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        /* The shuffle shows the compiler that the value is the same in every lane. */
        int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
        Results<COLS> results(&c, ring->results[warp]);
        product.consume(ring, &results, tiling, warp);
        results.store_rest();
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (threadIdx.x == 2 * WARPGROUP)
            produce(ring, &a, &bt, tiling);
    }
    pair_sync(); /* a block must outlive the arrivals that its twin sends it */
}

struct Operands {
    const half *a, *bt;
    half *c;
    int m, n, k;
};

inline Tiling tiling_of(Operands of, int cols, bool is_side_by_side, int slices)
{
    int height = is_side_by_side ? ROWS : PAIR * ROWS, width = is_side_by_side ? PAIR * cols : cols;
    return {cols, is_side_by_side, (of.m - 1) / height + 1, (of.n - 1) / width + 1,
            ((of.k - 1) / (slices * DEPTH) + 1) * slices};
}

/* In the time that one column of a tile takes. A narrow tile waits for L2 instead. */
inline double cost_of(Tiling tiling, int pairs)
{
    const double ROW_LOADED = 0.68, ROW_LOADED_UNSEEN = 0.125, TILE_STARTED = 32;
    int waves = (tiling.down * tiling.across - 1) / pairs + 1;
    int loaded = tiling.is_side_by_side ? ROWS / PAIR + tiling.cols : ROWS + tiling.cols / PAIR;
    return waves *
           (fmax(tiling.cols, ROW_LOADED * loaded) + ROW_LOADED_UNSEEN * loaded + TILE_STARTED);
}

template <int COLS, typename Product>
void launch(Operands of, Tiling tiling, int pairs, Product product)
{
    int bytes = sizeof(Ring<COLS>);
    cudaFuncSetAttribute(multiply<COLS, Product>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         bytes);
    multiply<COLS><<<PAIR * min(tiling.down * tiling.across, pairs), THREADS, bytes>>>(
        map_matrix(of.a, of.m, of.k, tiling.is_side_by_side ? ROWS / PAIR : ROWS),
        map_matrix(of.bt, of.n, of.k, tiling.is_side_by_side ? COLS : COLS / PAIR),
        map_results(of.c, of.m, of.n, COLS), tiling, product);
}

/* Launches at most `blocks` blocks, with tiles of the best of these widths. */
template <int... WIDTHS, typename Product>
void launch_best(Operands of, int blocks, Product product)
{
    int pairs = blocks / PAIR;
    Tiling best = {};
    for (int cols : {WIDTHS...}) {
        for (bool is_side_by_side : {false, true}) {
            Tiling tiling = tiling_of(of, cols, is_side_by_side, Product::SLICES);
            if (best.cols == 0 || cost_of(tiling, pairs) < cost_of(best, pairs))
                best = tiling;
        }
    }
    ((best.cols == WIDTHS ? launch<WIDTHS>(of, best, pairs, product) : void()), ...);
}

inline int count_multiprocessors(void)
{
    int device, count;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
    return count;
}

#endif
