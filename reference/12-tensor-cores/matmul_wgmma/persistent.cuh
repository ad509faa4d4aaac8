/* What the tuned products share: all but the loop that multiplies.
 *
 * - A block stays for many tiles of c. Its producer gives up registers to make room for their sums.
 * - Blocks work in pairs that need one operand in common. Each fetches half, and delivers to both.
 * - Tiles have whichever shape leaves the fewest multiprocessors idle in the last wave.
 *
 * A Product is a struct with a function template `consume`, and a constant SLICES, of which the
 * number of slices of k must be a multiple. Operands of any type are moved as if they were halves.
 */
#ifndef PERSISTENT_CUH
#define PERSISTENT_CUH

#include "results.cuh"
#include "widths.cuh"

enum {
    DEPTH = 64,
    PAIR = 2,
    BAND = 2048, /* tiles are visited in bands of about this many rows, which share data in L2 */
    WARPGROUP = 128,
    SHARED_BYTES = 226 * 1024, /* all that a block can have, but for room for the barriers */
};

/* A block's shared memory, and all else that follows from the shape of its tiles. Each consumer
 * takes 64 rows, and there are two or three. */
template <int HEIGHT, int WIDTH> struct Layout {
    static const int ROWS = HEIGHT, COLS = WIDTH;
    static const int CONSUMER_WARPS = ROWS / 16, THREADS = 32 * CONSUMER_WARPS + WARPGROUP;
    static const int CONSUMER_REGISTERS = ROWS == 128 ? 232 : 160;
    static const int PRODUCER_REGISTERS = ROWS == 128 ? 40 : 32;
    static const int BUFFERS = ROWS == 128 ? 2 : 1;
    static const int STAGES = (SHARED_BYTES - CONSUMER_WARPS * BUFFERS * sizeof(ResultBuffer)) /
                              ((ROWS + COLS) * DEPTH * sizeof(half));

    half a[STAGES][ROWS][DEPTH];
    half bt[STAGES][COLS][DEPTH];
    ResultBuffer results[CONSUMER_WARPS][BUFFERS];
    uint64_t full[STAGES];
    uint64_t empty[STAGES];
};

template <typename Ring> using ResultsOf = Results<Ring::COLS, Ring::BUFFERS>;

/* A place in the ring. */
template <typename Ring> struct Turn {
    int stage = 0, phase = 0;

    __device__ void advance(void)
    {
        if (++stage == Ring::STAGES) {
            stage = 0;
            phase ^= 1;
        }
    }
};

/* The tiles of c, counted in pairs, whose two lie side by side or one above the other. */
struct Tiling {
    int rows, cols;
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
template <typename Ring> __device__ Corner corner_of(int index, Tiling tiling)
{
    const int ROWS = Ring::ROWS, COLS = Ring::COLS;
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

template <typename Ring>
__device__ void produce(Ring *ring, const CUtensorMap *a, const CUtensorMap *bt, Tiling tiling)
{
    Turn<Ring> turn;
    FOR_OWN_TILES (index, tiling) {
        Corner corner = corner_of<Ring>(index, tiling);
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
template <typename Ring> __device__ void release(Ring *ring, int stage)
{
    if (threadIdx.x % 32 < PAIR)
        asm volatile("{ .reg .b32 twin;\n"
                     "  mapa.shared::cluster.u32 twin, %0, %1;\n"
                     "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(
                         shared_address(&ring->empty[stage])),
                     "r"(threadIdx.x % 32)
                     : "memory");
}

template <typename Ring, typename Product>
__global__ void __launch_bounds__(Ring::THREADS, 1) __cluster_dims__(PAIR)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt,
             const __grid_constant__ ResultMaps c, Tiling tiling, Product product)
{
    const int CONSUMERS = 32 * Ring::CONSUMER_WARPS;
    extern __shared__ __align__(1024) char shared[];
    Ring *ring = (Ring *)shared;

    if (threadIdx.x < Ring::STAGES) {
        barrier_init(&ring->full[threadIdx.x], 1);
        barrier_init(&ring->empty[threadIdx.x], PAIR * Ring::CONSUMER_WARPS);
    }
    if (threadIdx.x == CONSUMERS)
        asm volatile(
            "prefetch.tensormap [%0]; prefetch.tensormap [%1]; prefetch.tensormap [%2];" ::"l"(&a),
            "l"(&bt), "l"(&c.whole));
    pair_sync();

    if (threadIdx.x < CONSUMERS) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Ring::CONSUMER_REGISTERS));
        /* The shuffle shows the compiler that the value is the same in every lane. */
        int warp = __shfl_sync(0xffffffff, threadIdx.x / 32, 0);
        ResultsOf<Ring> results(&c, ring->results[warp]);
        product.consume(ring, &results, tiling, warp);
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Ring::PRODUCER_REGISTERS));
        if (threadIdx.x == CONSUMERS)
            produce(ring, &a, &bt, tiling);
    }
    pair_sync(); /* a block must outlive the arrivals that its twin sends it */
}

struct Operands {
    const half *a, *bt;
    half *c;
    int m, n, k;
};

template <typename Ring> Tiling tiling_of(Operands of, bool is_side_by_side, int slices)
{
    int height = is_side_by_side ? Ring::ROWS : PAIR * Ring::ROWS;
    int width = is_side_by_side ? PAIR * Ring::COLS : Ring::COLS;
    int down = (of.m - 1) / height + 1, across = (of.n - 1) / width + 1;
    int deep = ((of.k - 1) / (slices * DEPTH) + 1) * slices;
    return {Ring::ROWS, Ring::COLS, is_side_by_side, down, across, deep};
}

/* The rows of a and of bt that one block fetches. */
inline int2 boxes_of(Tiling tiling)
{
    return tiling.is_side_by_side ? make_int2(tiling.rows / PAIR, tiling.cols)
                                  : make_int2(tiling.rows, tiling.cols / PAIR);
}

/* In the time that 128 elements of c take. A small tile waits for L2 instead of the tensor cores,
 * and any tile is slowed a little by its loads. */
inline double cost_of(Tiling tiling, int pairs)
{
    const double WAIT_FOR_ROW = 0.68, SLOWING_BY_ROW = 0.125, START = 32;
    int waves = (tiling.down * tiling.across - 1) / pairs + 1;
    int loaded = boxes_of(tiling).x + boxes_of(tiling).y;
    return waves * (fmax(tiling.rows * tiling.cols / 128, WAIT_FOR_ROW * loaded) +
                    SLOWING_BY_ROW * loaded + START);
}

template <typename Ring, typename Product>
void launch_if_chosen(Operands of, Tiling tiling, int pairs, Product product)
{
    if (tiling.rows != Ring::ROWS || tiling.cols != Ring::COLS)
        return;
    cudaFuncSetAttribute(multiply<Ring, Product>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         sizeof(Ring));
    multiply<Ring><<<PAIR * min(tiling.down * tiling.across, pairs), Ring::THREADS, sizeof(Ring)>>>(
        map_matrix(of.a, of.m, of.k, boxes_of(tiling).x),
        map_matrix(of.bt, of.n, of.k, boxes_of(tiling).y),
        map_results(of.c, of.m, of.n, Ring::COLS), tiling, product);
}

/* Launches at most `blocks` blocks, with the best of these layouts. */
template <typename... Rings, typename Product>
void launch_best(Operands of, int blocks, Product product)
{
    int pairs = blocks / PAIR;
    Tiling choices[] = {tiling_of<Rings>(of, false, Product::SLICES)...,
                        tiling_of<Rings>(of, true, Product::SLICES)...};
    Tiling best = choices[0];
    for (Tiling choice : choices)
        if (cost_of(choice, pairs) < cost_of(best, pairs))
            best = choice;
    (launch_if_chosen<Rings>(of, best, pairs, product), ...);
}

inline int count_multiprocessors(void)
{
    int device, count;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
    return count;
}

#endif
