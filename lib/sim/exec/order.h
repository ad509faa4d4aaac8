/* The order in which a launch takes its blocks, warps and lanes. */
#ifndef WARPSCHOOL_SIM_EXEC_ORDER_H
#define WARPSCHOOL_SIM_EXEC_ORDER_H

#include "sim/lanes.h"
#include "sim/sim.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* The numbers of `most` blocks, which the grid must have. The last block comes first. */
GArray *blocks_corners_first(SimDim grid, uint64_t most, uint64_t seed);

/* Which of count things comes at a position. Each seed is another shuffle. */
uint64_t order_pick(SimOrder order, uint64_t seed, uint64_t count, uint64_t position);

/* An order for the bits of a mask: lanes, or warps. */
typedef struct {
    uint8_t member[LANES];   /* at each position */
    uint8_t position[LANES]; /* of each member */
} MaskOrder;

/* Fills in the storage and returns it, or returns NULL for SIM_IN_ORDER. */
const MaskOrder *mask_order_init(MaskOrder *storage, SimOrder order, uint64_t seed);
uint32_t mask_order_positions(const MaskOrder *order, uint32_t mask);

/* FOR_LANES_IN, in an order that may be NULL. */
#define FOR_LANES_ORDERED(lane, mask, order)                                                    \
    for (uint32_t lane##_rest = (order) ? mask_order_positions(order, mask) : (mask), lane = 0; \
         lane##_rest && (lane = (uint32_t)__builtin_ctz(lane##_rest),                           \
                        lane = (order) ? (order)->member[lane] : lane, true);                   \
         lane##_rest &= lane##_rest - 1)

#endif
