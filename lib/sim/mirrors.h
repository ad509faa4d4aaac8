/* Registered memory stays the host's. Kernels work on a mirror of it, at the host's own address. */
#ifndef WARPSCHOOL_SIM_MIRRORS_H
#define WARPSCHOOL_SIM_MIRRORS_H

#include "sim/sim.h"

/* Brings a mirror up to date, in the middle of a launch, and calls sim_keep_mirror. */
typedef void SimFetchMirror(SimObject *mirror, void *data);

/* Until the object is released. It is fetched if a kernel reaches it before sim_keep_mirror. */
void sim_add_mirror(Sim *sim, SimObject *object, uint64_t host_address, SimFetchMirror *fetch,
                    void *data);

/* From now on the owner brings it up to date before each launch runs. */
void sim_keep_mirror(Sim *sim, const SimObject *object);

#endif
