/* A row of a matrix, held in the registers of a team of threads, so that any number of passes over
 * it read memory once. The elements are floats or bfloat16.
 *
 * Each thread asks for all its 16-byte packs before it needs the first. A row that does not start
 * and end with a pack has a few elements left at its edges, and the team's first threads hold one
 * of those each. */
#ifndef HELD_ROW_CUH
#define HELD_ROW_CUH

#include "row_team.cuh"

#include <string.h>
#include <type_traits>

enum { PACK_BYTES = 16, PREFETCH_BYTES_AHEAD = 4 << 20 };

template <typename T> struct Pack {
    static constexpr int WIDTH = PACK_BYTES / sizeof(T);
    unsigned words[4];

    __device__ float get(int i) const
    {
        unsigned word = words[i * sizeof(T) / 4];
        if constexpr (sizeof(T) == 4)
            return __uint_as_float(word);
        else /* a bfloat16 is the top half of a float */
            return __uint_as_float(i % 2 ? word & 0xffff0000 : word << 16);
    }

    template <typename Make> static __device__ Pack of(Make make)
    {
        T elements[WIDTH];
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            elements[i] = T(make(i));
        Pack pack;
        memcpy(pack.words, elements, PACK_BYTES);
        return pack;
    }

    static __device__ Pack load(const T *from)
    {
        uint4 loaded = __ldg((const uint4 *)from);
        return {{loaded.x, loaded.y, loaded.z, loaded.w}};
    }

    /* For an address that is `skew` elements past a boundary: the two packs around it, shifted. */
    static __device__ Pack load_skewed(const T *from, int skew)
    {
        Pack low = load(from - skew), high = load(from - skew + WIDTH), pack;
        unsigned both[8], bytes = skew * sizeof(T);
        memcpy(both, low.words, PACK_BYTES);
        memcpy(both + 4, high.words, PACK_BYTES);
#pragma unroll
        for (int i = 0; i < 6; i++)
            both[i] = bytes & 8 ? both[i + 2] : both[i];
#pragma unroll
        for (int i = 0; i < 5; i++)
            both[i] = bytes & 4 ? both[i + 1] : both[i];
#pragma unroll
        for (int i = 0; i < 4; i++)
            pack.words[i] =
                sizeof(T) == 4 ? both[i] : __funnelshift_r(both[i], both[i + 1], 8 * bytes);
        return pack;
    }

    __device__ void store(T *to) const
    {
        *(uint4 *)to = {words[0], words[1], words[2], words[3]};
    }
};

template <typename T, int PACKS, typename Team> class HeldRow
{
    static constexpr int WIDTH = Pack<T>::WIDTH;
    static constexpr bool IS_LONG = std::is_same_v<Team, Cluster>;

    Pack<T> packs[PACKS];
    float edge;
    int start;       /* of the row, in the matrix */
    int first, step; /* the columns of this thread's packs */
    int end;         /* of the row's packs */
    int edge_column; /* or -1 */
    int reductions = 0;

    template <typename Visit> __device__ void for_each_pack(Visit visit)
    {
#pragma unroll
        for (int p = 0; p < PACKS; p++)
            if (first + p * step < end)
                visit(packs[p], first + p * step);
    }

    /* While a cluster's blocks wait for one another, they ask nothing of memory. So each has the L2
     * cache fetch as much as it holds itself, for a block that will start a little later. */
    __device__ void prefetch(const T *matrix, int elements, int cols)
    {
        int share = cols / Team::blocks();
        int from = (start + Team::rank() * share + PREFETCH_BYTES_AHEAD / (int)sizeof(T)) & -WIDTH;
        int count = min(share + WIDTH, elements - from) & -WIDTH;
        if (count > 0)
            asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                             __cvta_generic_to_global(matrix + from)),
                         "r"(count * (int)sizeof(T)));
    }

  public:
    __device__ HeldRow(const T *matrix, int rows, int cols)
    {
        int row = IS_LONG ? __clusterIdx().x : blockIdx.x * blockDim.y + threadIdx.y;
        int thread = Team::rank() * blockDim.x + threadIdx.x;
        start = row * cols;
        if (row >= rows) /* its lanes stay, for the shuffles */
            cols = 0;

        /* A skewed row may give its last pack to the edge, so that load_skewed stays in bounds. */
        int head = min(-start & (WIDTH - 1), cols);
        int packed = max(cols / WIDTH - (head > 0), 0) * WIDTH;
        first = head + thread * WIDTH;
        step = Team::blocks() * blockDim.x * WIDTH;
        end = head + packed;
        edge_column = thread < head ? thread : thread + packed < cols ? thread + packed : -1;

        for_each_pack([&](Pack<T> &pack, int col) { pack = Pack<T>::load(&matrix[start + col]); });
        if (edge_column >= 0)
            edge = matrix[start + edge_column];
        if (IS_LONG && threadIdx.x == 0)
            prefetch(matrix, rows * cols, cols);
        Team::start();
    }

    /* Joins term(x) over the whole row. There may be MOST_REDUCTIONS calls. */
    template <typename Term, typename Join>
    __device__ float reduce(Term term, float nothing, Join join)
    {
        float value = edge_column >= 0 ? term(edge) : nothing;
        for_each_pack([&](Pack<T> &pack, int) {
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                value = join(value, term(pack.get(i)));
        });
        return join_team<Team>(reductions++, value, nothing, join);
    }

    template <typename Term> __device__ float sum(Term term)
    {
        return reduce(term, 0.0f, [](float a, float b) { return a + b; });
    }

    template <typename Change> __device__ void replace(Change change)
    {
        for_each_pack([&](Pack<T> &pack, int) {
            pack = Pack<T>::of([&](int i) { return change(pack.get(i)); });
        });
        if (edge_column >= 0)
            edge = change(edge);
    }

    /* Stores result(x, w...), where the w are the column's elements of the arrays `by_column`. */
    template <typename Result, typename... Ts>
    __device__ void store(T *matrix, Result result, const Ts *...by_column)
    {
        auto store_pack = [&](int col, Pack<T> pack, auto... weights) {
            auto result_at = [&](int i) { return result(pack.get(i), weights.get(i)...); };
            Pack<T>::of(result_at).store(&matrix[start + col]);
        };
        int skew = first % WIDTH;
        if (sizeof...(Ts) == 0 || skew == 0)
            for_each_pack([&](Pack<T> &pack, int col) {
                store_pack(col, pack, Pack<T>::load(by_column + col)...);
            });
        else
            for_each_pack([&](Pack<T> &pack, int col) {
                store_pack(col, pack, Pack<T>::load_skewed(by_column + col, skew)...);
            });
        if (edge_column >= 0)
            matrix[start + edge_column] = T(result(edge, float(by_column[edge_column])...));
    }
};

/* Work is a struct of the kernel's other arguments, whose operator() takes the held row. */
template <typename Row, typename T, typename Work>
__global__ void __launch_bounds__(MOST_THREADS, 2)
    hold_rows(const T *matrix, int rows, int cols, Work work)
{
    Row row(matrix, rows, cols);
    work(row);
}

static inline int divide_up(int n, int divisor)
{
    return (n + divisor - 1) / divisor;
}

template <int PACKS, typename Team, typename T, typename Work>
void launch_teams(int blocks, const T *matrix, int rows, int cols, Work work)
{
    enum { LEAST_TEAM = 16, SMALL_BLOCK = 128 }; /* a team has a thread for each edge element */
    int team = divide_up(cols, Pack<T>::WIDTH * PACKS);
    int threads = team <= LEAST_TEAM ? LEAST_TEAM : divide_up(team, blocks * WARP) * WARP;
    int teams = threads <= WARP ? SMALL_BLOCK / threads : 1;

    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {(unsigned)blocks, 1, 1};
    cudaLaunchConfig_t launch = {dim3(divide_up(rows, teams) * blocks), dim3(threads, teams)};
    launch.attrs = &cluster;
    launch.numAttrs = blocks > 1;
    cudaLaunchKernelEx(&launch, hold_rows<HeldRow<T, PACKS, Team>, T, Work>, matrix, rows, cols,
                       work);
}

/* Rows of up to 512 KiB. More packs to a thread keep more loads in flight, but leave more of them
 * empty in a short row. */
template <typename T, typename Work>
void for_each_row(const T *matrix, int rows, int cols, Work work)
{
    enum { SHORT_BYTES = 512, MIDDLING_BYTES = 8 << 10, BLOCK_BYTES = 32 << 10 };
    int bytes = cols * sizeof(T), blocks = min(divide_up(bytes, BLOCK_BYTES), (int)MOST_BLOCKS);
    if (bytes <= SHORT_BYTES)
        launch_teams<2, OneBlock>(1, matrix, rows, cols, work);
    else if (bytes <= MIDDLING_BYTES)
        launch_teams<4, OneBlock>(1, matrix, rows, cols, work);
    else if (blocks == 1)
        launch_teams<8, OneBlock>(1, matrix, rows, cols, work);
    else
        launch_teams<8, Cluster>(blocks, matrix, rows, cols, work);
}

#endif
