/* A warp's asynchronous operations. Their bytes move at once; what is kept is their place in a
 * queue, so that observers learn exactly which of them each wait covers. */
#ifndef WARPSCHOOL_SIM_EXEC_PENDING_H
#define WARPSCHOOL_SIM_EXEC_PENDING_H

#include "sim/exec/machine.h"

/* The next place in one of the warp's queues. Both bulk queues have the same places. */
SimPending pending_issue(Warp *warp, SimQueue queue, uint32_t lane);

/* Stands behind all that has been issued so far. */
SimPending pending_end(Warp *warp, SimQueue queue, uint32_t lane);

/* Each of the lanes ends a group. */
void pending_commit(Warp *warp, SimQueue queue, LaneMask lanes);

/* Each of the lanes waits for all its groups but the latest few. */
void pending_wait(Warp *warp, const Op *op, SimQueue queue, LaneMask lanes, uint64_t groups_left);

/* Whether any lane has waited for this operation. */
bool pending_is_done(Warp *warp, SimQueue queue, uint32_t number);

/* The latest wgmma into a set of registers. */
typedef struct {
    const Op *product; /* or NULL */
    uint32_t number;
} SumsInFlight;

SumsInFlight *pending_sums(Warp *warp); /* SUM_SETS of them */

/* wgmma.fence, and whether the warp has ever run one. */
void pending_fence_products(Warp *warp);
bool pending_has_fenced_products(const Warp *warp);

/* For observers that count a cp.async from its issue until its own warp waits for it. */
void pending_note_copy(Warp *warp, LaneMask lanes, uint32_t number);
void pending_tie_copies(Warp *warp, LaneMask lanes, uint64_t barrier);
void pending_land_copies(Warp *warp, uint64_t barrier);

void pending_reset(Warp *warp);
void pending_free(Warp *warp);

#endif
