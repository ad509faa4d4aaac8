/* Happens-before within one launch, as PTX's memory model defines it. Each block has a clock that
 * ticks at every synchronisation. __syncthreads and __syncwarp only move marks on that clock; all
 * other order is kept in views, which fences, flags and partial barriers hand on.
 *
 * An asynchronous operation belongs to no thread. Its queue counts as a block of its own, an agent,
 * whose clock is the place in the queue, and of which a thread learns only by waiting. */
#ifndef WARPSCHOOL_OBSERVERS_ORDERING_H
#define WARPSCHOOL_OBSERVERS_ORDERING_H

#include "observers/view.h"
#include "sim/observer.h"

/* When, and in which warp, an access was made. */
typedef struct {
    uint32_t block;
    uint32_t clock : 27, warp : 5;
} Moment;

#define FIRST_AGENT (UINT32_C(1) << 31)

/* Non-coherent loads have an agent too, so that not even their own thread's stores pass them. */
enum { AGENT_NONCOHERENT = SIM_QUEUES, AGENT_KINDS };

typedef struct {
    uint32_t block;
    uint8_t kind; /* a SimQueue, or AGENT_NONCOHERENT */
    uint8_t lane;
} Agent;

typedef struct {
    uint32_t synced;        /* when the whole warp last met */
    uint32_t partly_synced; /* when any of it did */
    uint32_t (*met)[LANES]; /* [a][b]: a is ordered after what b did before this; may be NULL */
    WarpViews views;
    const SimSite *idle_wait; /* its last wait, if that was for a phase which it knew had ended */
} WarpOrder;

typedef struct BlockOrder BlockOrder;
struct BlockOrder {
    uint32_t number, clock, barrier;
    bool has_views, met_partly; /* whether the warps need clearing for the next block */
    bool has_released, has_mbarriers;
    BlockOrder *leader;  /* of its cluster, which may be itself alone */
    SimScope next_scope; /* after SIM_SCOPE_BLOCK: that of the cluster only if there is one */
    View view;           /* what every thread knows */
    /* These are NULL until they are needed. A leader's last two serve its whole cluster. */
    GHashTable *block_flags, *cluster_flags, *phases;
    uint32_t agents[AGENT_KINDS][LANES];
    WarpOrder warps[GPU_MAX_THREADS_PER_BLOCK / LANES];
};

typedef struct {
    GHashTable *flags; /* word -> the Knowledge that has been released to the whole device there */
    GArray *agents;    /* of Agent, from FIRST_AGENT */
    Knowledge *grid_barrier; /* what the blocks knew when all had last arrived */
    uint64_t grid_arrivals;
    bool has_flags, has_narrow_fence;
} Ordering;

void ordering_init(Ordering *ordering);
void ordering_reset(Ordering *ordering);
void ordering_clear(Ordering *ordering);

void block_order_start(BlockOrder *block, const SimBlock *started, BlockOrder *leader);
void block_order_clear(BlockOrder *block);

void ordering_sync(Ordering *ordering, BlockOrder *block, const SimSync *sync);

/* For an atomic or volatile access, after it has been checked. */
void ordering_use_flag(Ordering *ordering, BlockOrder *block, const SimAccess *access);

static inline Moment moment_now(const BlockOrder *block, uint32_t warp)
{
    return (Moment){block->number, block->clock, warp};
}

/* For an access that is pending or non-coherent. */
Moment moment_of_agent(Ordering *ordering, BlockOrder *block, const SimAccess *access);

/* NULL if the moment is a thread's own. */
static inline const Agent *moment_agent(const Ordering *ordering, Moment moment)
{
    return moment.block < FIRST_AGENT
               ? NULL
               : &g_array_index(ordering->agents, Agent, moment.block - FIRST_AGENT);
}

/* Whether what a lane did then is ordered before what a lane of this block does now, by program
 * order and barriers alone. */
static inline bool ordered_by_barriers(const BlockOrder *block, Moment then, uint32_t then_lane,
                                       uint32_t warp, uint32_t lane)
{
    const WarpOrder *own = &block->warps[warp];
    return then.block == block->number &&
           (then.clock < block->barrier ||
            (then.warp == warp && (then_lane == lane || then.clock < own->synced ||
                                   (own->met && then.clock < own->met[lane][then_lane]))));
}

bool knowledge_covers(const Knowledge *knowledge, Moment then, uint32_t then_lane);
LaneMask knowledge_covered_lanes(const Knowledge *knowledge, Moment then);

/* Whether it has heard of this very write to a flag, or with or_later, of the thread's later one.
 */
bool knowledge_has_signal(const Knowledge *knowledge, Moment then, uint32_t then_lane,
                          bool or_later);

/* Whether one part of a lane's view, or of its block's, covers what a lane did then. */
static inline bool ordered_by_view(const BlockOrder *block, ViewPart part, Moment then,
                                   uint32_t then_lane, uint32_t warp, uint32_t lane)
{
    return knowledge_covers(warp_views_of(&block->warps[warp].views, lane)->of[part], then,
                            then_lane) ||
           knowledge_covers(block->view.of[part], then, then_lane);
}

/* Adds all that the lanes would release, if they ran a fence now. */
void block_order_publish(BlockOrder *block, uint32_t warp, LaneMask lanes, Knowledge **knowledge);

/* Adds what any thread of the block knows. */
void block_order_pool(const BlockOrder *block, View *pool);

#endif
