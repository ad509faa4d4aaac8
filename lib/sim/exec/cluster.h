/* A cluster: blocks that start together, take turns, and stay until all have ended. It is known by
 * its leader, the block of rank 0. Without clusters, each block is one of its own. */
#ifndef WARPSCHOOL_SIM_EXEC_CLUSTER_H
#define WARPSCHOOL_SIM_EXEC_CLUSTER_H

#include "sim/exec/access.h"

static inline Block *cluster_leader(const Block *block)
{
    return (Block *)block->base.leader;
}

#define FOR_MEMBERS(member, block)                                                    \
    for (Block **member##_at = cluster_leader(block)->members, *member;               \
         member##_at < cluster_leader(block)->members + (block)->base.cluster_size && \
         (member = *member##_at);                                                     \
         member##_at++)

/* Starts the members that the leader has been given, as the cluster of this number. */
void cluster_start(Block *leader, Worker *worker, uint64_t number);

/* As block_run. */
bool cluster_run(Block *leader);
bool cluster_is_live(const Block *leader);
bool cluster_is_idle(const Block *leader); /* every warp that can run only repeats itself */
void cluster_report_hang(Block *leader, bool is_crowded); /* other blocks wait for room */

/* The address, in the shared space, of the same place in the block of that rank. */
uint32_t cluster_address(const Block *block, uint32_t address, uint32_t rank);

/* For a generic address that is not the warp's own block's: as place_near. */
bool cluster_place(Warp *warp, uint64_t address, Place *place, uint64_t *base);

/* False unless the address is in the shared memory of a block that the cluster does not have. */
bool cluster_report_rank(Warp *warp, const Op *op, uint64_t address, uint32_t lane);

#endif
