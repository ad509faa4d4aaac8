/* Happens-before within one launch. Each block has a clock that ticks at every synchronisation.
 *
 * Barriers and __syncwarp are exact. A fence followed by a write to a flag publishes what came
 * before the fence, and a thread that reads the flag learns of it. What a thread has learnt is kept
 * as two words, not a vector clock: the latest publication, and a hash set of the flags. That can
 * only overstate the order, so it may miss a race between locks but never invents one. */
#ifndef WARPSCHOOL_OBSERVERS_ORDERING_H
#define WARPSCHOOL_OBSERVERS_ORDERING_H

#include "sim/observer.h"

/* When, and in which warp, an access was made. */
typedef struct {
    uint32_t block;
    uint32_t clock : 27, warp : 5;
} Moment;

typedef struct {
    uint64_t latest, flags;
} Knowledge;

typedef struct {
    uint32_t synced;        /* when the whole warp last met */
    uint32_t partly_synced; /* when any of it did */
    uint32_t (*met)[LANES]; /* [a][b]: a is ordered after what b did before this; may be NULL */
    uint32_t fence[LANES];  /* one more than the index of each lane's latest */
    Knowledge knows[LANES];
} WarpOrder;

typedef struct {
    uint32_t number, clock, barrier;
    bool used_flags, met_partly; /* whether the warps need clearing for the next block */
    GArray *fences;              /* NULL until there is one */
    uint32_t first_unpublished;
    uint64_t barrier_flags; /* through which fences before the last barrier were published */
    Knowledge knows;
    WarpOrder warps[GPU_MAX_THREADS_PER_BLOCK / LANES];
} BlockOrder;

typedef struct {
    GHashTable *flags;  /* key -> Knowledge */
    GHashTable *fences; /* block number -> its fences, which outlast it */
    uint64_t publications;
} Ordering;

void ordering_init(Ordering *ordering);
void ordering_reset(Ordering *ordering);
void ordering_clear(Ordering *ordering);

void block_order_start(BlockOrder *block, uint32_t number, uint32_t warp_count);
void block_order_clear(BlockOrder *block);

void ordering_sync(Ordering *ordering, BlockOrder *block, const SimSync *sync);

/* For an atomic or volatile access, after it has been checked. */
void ordering_use_flag(Ordering *ordering, BlockOrder *block, const SimAccess *access);

static inline Moment moment_now(const BlockOrder *block, uint32_t warp)
{
    return (Moment){block->number, block->clock, warp};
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

/* Then it is after the atomics that made the flag's value: the last block may reset its counter. */
bool ordering_has_read_flag(const BlockOrder *block, const SimAccess *access, uint32_t lane,
                            uint32_t byte);

bool ordered_by_flags(const Ordering *ordering, const BlockOrder *block, Moment then,
                      uint32_t then_lane, uint32_t warp, uint32_t lane);

#endif
