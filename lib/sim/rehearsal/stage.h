/* What the rest of the simulator needs of a rehearsal. */
#ifndef WARPSCHOOL_SIM_REHEARSAL_STAGE_H
#define WARPSCHOOL_SIM_REHEARSAL_STAGE_H

#include "sim/exec/access.h"

void stage_free(Stage *stage);

/* Announces a write to global memory. A store is to be dropped, and this returns false. An atomic
 * goes on, at a place that only the rehearsal sees. */
bool stage_divert_write(Warp *warp, const Op *op, Place *place, uint32_t size);

/* Whether some warp has skipped passes of a loop. Warps with different loops then disagree about
 * the phases of their mbarriers, so from there on every wait for one passes. */
bool stage_is_out_of_step(const Stage *stage);

#endif
