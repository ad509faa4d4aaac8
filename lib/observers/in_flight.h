/* A barrier forgets a block's accesses to shared memory, but not those of operations that nobody
 * has waited for. These are kept here, to be stamped again after each barrier. */
#ifndef WARPSCHOOL_OBSERVERS_IN_FLIGHT_H
#define WARPSCHOOL_OBSERVERS_IN_FLIGHT_H

#include "observers/ordering.h"

typedef struct {
    SimAccess access; /* without its pointers to offsets, bytes and operation */
    uint32_t offsets[LANES];
    Moment when;
} AccessInFlight;

/* The list is a GArray of AccessInFlight. */
void in_flight_add(GArray *list, const BlockOrder *block, const SimAccess *access, Moment when);

/* Drops what any thread of the block has waited for. */
void in_flight_prune(GArray *list, const BlockOrder *block);

#endif
