/* A block's shared memory goes when the block does. So it must not leave until it knows that other
 * blocks, and its own bulk copies, have finished with that memory. */
#ifndef WARPSCHOOL_OBSERVERS_VISITS_H
#define WARPSCHOOL_OBSERVERS_VISITS_H

#include "observers/ordering.h"

typedef struct {
    const SimSite *site;
    const SimWarp *warp;
    Moment when;
    LaneMask lanes;
    uint32_t lane; /* that is to blame */
} Visit;

/* Of one block. */
typedef struct {
    GArray *latest; /* of Visit: one for each visitor */
    bool has_left;
} Visits;

void visits_add(Visits *visits, const SimBlock *owner, Visit visit);

/* Every thread of the cluster has come to its barrier, even if that ordered no memory. */
void visits_forget_threads(Visits *visits);
void visits_leave(Visits *visits, const SimBlock *owner, const BlockOrder *order);

#endif
