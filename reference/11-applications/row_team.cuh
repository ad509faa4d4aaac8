/* Reductions over the threads that share a row: part of a warp, a block, or a cluster of blocks.
 * The team lies along x. Every one of its threads must make each call, and gets the result. */
#ifndef ROW_TEAM_CUH
#define ROW_TEAM_CUH

#include <cooperative_groups.h>

enum { WARP = 32, MOST_THREADS = 512, MOST_BLOCKS = 8, MOST_REDUCTIONS = 2 };

/* Each warp posts its part here, in every block of the team. So no block needs another's shared
 * memory once it has its own parts, and it may leave. */
__shared__ float posted[MOST_REDUCTIONS][MOST_BLOCKS * MOST_THREADS / WARP];

struct OneBlock {
    static __device__ int blocks()
    {
        return 1;
    }

    static __device__ int rank()
    {
        return 0;
    }

    static __device__ void start()
    {
    }

    static __device__ void exchange(int, float *place, float part)
    {
        if (threadIdx.x % WARP == 0)
            *place = part;
        __syncthreads();
    }
};

/* A barrier across a cluster comes with a fence, which costs long rows a fifth of their speed. So
 * the parts travel by st.async, and an mbarrier in each block counts their bytes as they land.
 * CUDA 12.0 lacks that instruction, and takes the barrier. */
struct Cluster {
    static __device__ int blocks()
    {
        return __clusterSizeInBlocks();
    }

    static __device__ int rank()
    {
        return __clusterRelativeBlockRank();
    }

    static __device__ unsigned mbarrier(int reduction)
    {
        __shared__ unsigned long long mbarriers[MOST_REDUCTIONS];
        return __cvta_generic_to_shared(&mbarriers[reduction]);
    }

    static __device__ void start()
    {
        if (threadIdx.x == 0) {
            unsigned bytes = blocks() * blockDim.x / WARP * sizeof(float);
            for (int reduction = 0; reduction < MOST_REDUCTIONS; reduction++)
                asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;"
                             "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(
                                 mbarrier(reduction)),
                             "r"(bytes)
                             : "memory");
            asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
        }
        __cluster_barrier_arrive_relaxed();
    }

    static __device__ void exchange(int reduction, float *place, float part)
    {
        if (reduction == 0)
            __cluster_barrier_wait(); /* all the blocks have started */
        int receiver = threadIdx.x % WARP;
#if CUDART_VERSION >= 12010
        if (receiver < blocks())
            asm volatile(
                "{ .reg .b32 place, counter;"
                "  mapa.shared::cluster.u32 place, %0, %3;"
                "  mapa.shared::cluster.u32 counter, %1, %3;"
                "  st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.f32"
                "      [place], %2, [counter]; }" ::"r"((unsigned)__cvta_generic_to_shared(place)),
                "r"(mbarrier(reduction)), "f"(part), "r"(receiver)
                : "memory");
        for (unsigned has_all = 0; !has_all;)
            asm volatile("{ .reg .pred done;"
                         "  mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%1], 0;"
                         "  selp.u32 %0, 1, 0, done; }"
                         : "=r"(has_all)
                         : "r"(mbarrier(reduction))
                         : "memory");
#else
        auto cluster = cooperative_groups::this_cluster();
        if (receiver < blocks())
            *cluster.map_shared_rank(place, receiver) = part;
        cluster.sync();
#endif
    }
};

template <typename Join> __device__ float join_lanes(float value, int lanes, Join join)
{
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        if (distance < lanes)
            value = join(value, __shfl_xor_sync(~0u, value, distance));
    return value;
}

/* `reduction` counts the calls before this one, and `nothing` is what changes no join. */
template <typename Team, typename Join>
__device__ float join_team(int reduction, float value, float nothing, Join join)
{
    value = join_lanes(value, blockDim.x, join);
    if (blockDim.x <= WARP) /* never so in a cluster */
        return value;

    float *parts = posted[reduction];
    int warps = blockDim.x / WARP;
    Team::exchange(reduction, &parts[Team::rank() * warps + threadIdx.x / WARP], value);
    value = nothing;
    for (int part = threadIdx.x % WARP; part < Team::blocks() * warps; part += WARP)
        value = join(value, parts[part]);
    return join_lanes(value, WARP, join);
}

#endif
