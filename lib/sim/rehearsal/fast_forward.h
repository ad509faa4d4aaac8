/* An observer that hurries a rehearsal through its loops, by changing the warps' registers. */
#ifndef WARPSCHOOL_SIM_REHEARSAL_FAST_FORWARD_H
#define WARPSCHOOL_SIM_REHEARSAL_FAST_FORWARD_H

#include "sim/program.h"

/* The steps that a block's warps share. A warp that has had its part leaves every loop. */
enum { PATIENCE = 1 << 20 };

bool takes_tickets(const Op *op); /* it adds to an integer */

SimObserver *fast_forward_new(void); /* for one kernel, and one block at a time */
void fast_forward_free(SimObserver *observer);

/* Starts on the cluster that holds this block. */
void fast_forward_begin(SimObserver *observer, uint64_t block);
bool fast_forward_has_leapt(const SimObserver *observer);

#endif
