/* Judges a pair of accesses to one place: ordered, harmless, or a race to report. */
#ifndef WARPSCHOOL_OBSERVERS_CONFLICT_H
#define WARPSCHOOL_OBSERVERS_CONFLICT_H

#include "observers/shadow.h"

/* An access that is being checked. */
typedef struct {
    const SimAccess *access;
    const Ordering *ordering;
    const BlockOrder *block;
    const History *history;
    GHashTable *reported; /* pairs of sites; NULL for an access that has been checked before */
    Stamp block_floor;    /* in shared memory, earlier stamps are those of earlier blocks */
    Stamp stamp;          /* of its lane 0 */
} Check;

/* Two such accesses never race, so they need no closer look. */
static inline bool access_is_atomic_for_all(const SimAccess *access)
{
    if (!(access->site->flags & SITE_ATOMIC))
        return false;
    SimScope all = access->object->space != PTX_SHARED     ? SIM_SCOPE_DEVICE
                   : access->warp->block->cluster_size > 1 ? SIM_SCOPE_CLUSTER
                                                           : SIM_SCOPE_BLOCK;
    return sim_scope(access->site->order) >= all;
}

/* One cell of one lane's access, at a byte of the object, against a stamp that was there. */
void conflict_examine(const Check *check, uint32_t lane, uint32_t byte, uint32_t size,
                      Stamp earlier, Stamp last_write);

#endif
