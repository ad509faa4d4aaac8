/* What the launches from kernels did: those that ran, and that the host's log does not have. */
#include "judge/trial.h"

static uint64_t launches_by_kernels(const KernelCounts *counts)
{
    return counts->launches -
           MIN(counts->launches, host_launches_of(counted_session(), counts->kernel));
}

Measure count_child_launches(void)
{
    const GPtrArray *kernels = counters_kernels(counted_counters());
    Measure measure = {0};
    for (guint i = 0; i < kernels->len; i++)
        measure.value += (double)launches_by_kernels(kernels->pdata[i]);
    return measure;
}

Measure count_child_loads(const Buffer *buffer)
{
    const GPtrArray *kernels = counters_kernels(counted_counters());
    Measure measure = {0};
    for (guint i = 0; i < kernels->len; i++) {
        const KernelCounts *counts = kernels->pdata[i];
        uint32_t sites = launches_by_kernels(counts) ? counts->site_count : 0;
        for (uint32_t site = 0; site < sites; site++)
            measure.value +=
                (double)site_traffic(&counts->sites[site], PTX_GLOBAL, COUNT_LOADS, buffer->object)
                    .bytes;
    }
    return measure;
}
