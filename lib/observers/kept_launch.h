/* A launch's parameters last only as long as it runs. An observer that needs them later keeps a
 * copy. */
#ifndef WARPSCHOOL_OBSERVERS_KEPT_LAUNCH_H
#define WARPSCHOOL_OBSERVERS_KEPT_LAUNCH_H

#include "sim/sim.h"

static inline SimLaunch launch_keep(const SimLaunch *launch)
{
    SimLaunch kept = *launch;
    uint32_t count = sim_kernel_function(launch->kernel)->param_count;
    kept.params = g_memdup2(launch->params, sim_kernel_param_offset(launch->kernel, count));
    return kept;
}

static inline void launch_clear(SimLaunch *kept)
{
    g_free((void *)kept->params);
}

#endif
