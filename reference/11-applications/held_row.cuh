/* A row of a matrix, held in registers, so that any number of passes over it read memory once.
 *
 * A row belongs to a team: part of a warp, a block, or a cluster of blocks if it is long. Each
 * thread asks for all its 16-byte packs before it needs the first. A row that is no whole number of
 * packs has a few elements left at either end, and the team's first threads hold one of those each.
 */
#ifndef HELD_ROW_CUH
#define HELD_ROW_CUH

#include <cooperative_groups.h>
#include <string.h>
#include <type_traits>

enum { WARP = 32, PACK_BYTES = 16, MOST_THREADS = 512, MOST_BLOCKS = 8, MOST_REDUCTIONS = 2 };

template <typename T> struct Pack {
    static constexpr int WIDTH = PACK_BYTES / sizeof(T);
    uint4 bits;

    __device__ float get(int i) const
    {
        unsigned word = (&bits.x)[i * sizeof(T) / 4];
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
        memcpy(&pack.bits, elements, PACK_BYTES);
        return pack;
    }

    static __device__ Pack aligned(const T *from)
    {
        return {__ldg((const uint4 *)from)};
    }

    static __device__ Pack unaligned(const T *from)
    {
        return of([&](int i) { return __ldg(from + i); });
    }
};

template <typename T, int PACKS, bool IN_CLUSTER> class HeldRow
{
    static constexpr int WIDTH = Pack<T>::WIDTH;

    Pack<T> packs[PACKS];
    float edge;
    int start;       /* of the row, in the matrix */
    int first, step; /* the columns of this thread's packs */
    int end;         /* of the row's packs */
    int edge_column; /* or -1 */
    int reductions = 0;

    static __device__ int team_blocks()
    {
        return IN_CLUSTER ? __clusterSizeInBlocks() : 1;
    }

    static __device__ int block_rank()
    {
        return IN_CLUSTER ? __clusterRelativeBlockRank() : 0;
    }

    template <typename Visit> __device__ void for_each_pack(Visit visit)
    {
#pragma unroll
        for (int p = 0; p < PACKS; p++)
            if (first + p * step < end)
                visit(packs[p], first + p * step);
    }

    template <typename Join> static __device__ float join_lanes(float value, int lanes, Join join)
    {
#pragma unroll
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            if (distance < lanes)
                value = join(value, __shfl_xor_sync(~0u, value, distance));
        return value;
    }

    /* Each warp posts its part to every block of the team, so one barrier is enough, and no block
     * needs another's shared memory after it. */
    template <typename Join> __device__ float join_warps(float value, float nothing, Join join)
    {
        __shared__ float posted[MOST_REDUCTIONS][MOST_BLOCKS * MOST_THREADS / WARP];
        float *parts = posted[reductions];
        int lane = threadIdx.x % WARP, warps = blockDim.x / WARP;
        float *own = &parts[block_rank() * warps + threadIdx.x / WARP];
        if constexpr (IN_CLUSTER) {
            auto cluster = cooperative_groups::this_cluster();
            if (reductions == 0)
                __cluster_barrier_wait(); /* all the blocks have started */
            if (lane < team_blocks())
                *cluster.map_shared_rank(own, lane) = value;
            cluster.sync();
        } else {
            if (lane == 0)
                *own = value;
            __syncthreads();
        }
        reductions++;

        value = nothing;
        for (int part = lane; part < team_blocks() * warps; part += WARP)
            value = join(value, parts[part]);
        return join_lanes(value, WARP, join);
    }

  public:
    __device__ HeldRow(const T *matrix, int rows, int cols)
    {
        int row = IN_CLUSTER ? __clusterIdx().x : blockIdx.x * blockDim.y + threadIdx.y;
        int thread = block_rank() * blockDim.x + threadIdx.x;
        start = row * cols;
        if (row >= rows) /* its lanes stay, for the shuffles */
            cols = 0;
        int head = min(-start & (WIDTH - 1), cols), tail = (cols - head) % WIDTH;
        first = head + thread * WIDTH;
        step = team_blocks() * blockDim.x * WIDTH;
        end = cols - tail;
        edge_column = thread < head ? thread : thread < head + tail ? end + thread - head : -1;

        for_each_pack([&](Pack<T> &pack, int col) {
            pack.bits = __ldg((const uint4 *)&matrix[start + col]);
        });
        if (edge_column >= 0)
            edge = matrix[start + edge_column];
        if constexpr (IN_CLUSTER)
            __cluster_barrier_arrive_relaxed();
    }

    /* Joins term(x) over the whole row, and gives every thread of the team the result. */
    template <typename Term, typename Join>
    __device__ float reduce(Term term, float nothing, Join join)
    {
        float value = edge_column >= 0 ? term(edge) : nothing;
        for_each_pack([&](Pack<T> &pack, int) {
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                value = join(value, term(pack.get(i)));
        });
        value = join_lanes(value, blockDim.x, join);
        return IN_CLUSTER || blockDim.x > WARP ? join_warps(value, nothing, join) : value;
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
            Pack<T> results =
                Pack<T>::of([&](int i) { return result(pack.get(i), weights.get(i)...); });
            *(uint4 *)&matrix[start + col] = results.bits;
        };
        if (sizeof...(Ts) == 0 || first % WIDTH == 0)
            for_each_pack([&](Pack<T> &pack, int col) {
                store_pack(col, pack, Pack<T>::aligned(by_column + col)...);
            });
        else
            for_each_pack([&](Pack<T> &pack, int col) {
                store_pack(col, pack, Pack<T>::unaligned(by_column + col)...);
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

template <int PACKS, typename T, typename Work>
void launch_teams(const T *matrix, int rows, int cols, Work work, int block_limit)
{
    enum { LEAST_TEAM = 16, SMALL_BLOCK = 128 }; /* a team has a thread for each edge element */
    int team = divide_up(divide_up(cols, Pack<T>::WIDTH), PACKS);
    int blocks = min(divide_up(team, block_limit), (int)MOST_BLOCKS);
    int threads = team <= LEAST_TEAM ? LEAST_TEAM : divide_up(team, blocks * WARP) * WARP;
    int teams = threads <= WARP ? SMALL_BLOCK / threads : 1;

    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {(unsigned)blocks, 1, 1};
    cudaLaunchConfig_t launch = {dim3(divide_up(rows, teams) * blocks), dim3(threads, teams)};
    launch.attrs = &cluster;
    launch.numAttrs = blocks > 1;
    cudaLaunchKernelEx(&launch,
                       blocks > 1 ? hold_rows<HeldRow<T, PACKS, true>, T, Work>
                                  : hold_rows<HeldRow<T, PACKS, false>, T, Work>,
                       matrix, rows, cols, work);
}

template <typename T, typename Work>
void for_each_row(const T *matrix, int rows, int cols, Work work)
{
    if (cols * sizeof(T) <= 4 * PACK_BYTES * MOST_THREADS)
        launch_teams<4>(matrix, rows, cols, work, MOST_THREADS);
    else
        launch_teams<8>(matrix, rows, cols, work, MOST_THREADS);
}

#endif
