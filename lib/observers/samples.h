/* Keeps a few whole warp accesses, with every lane's offset, for each source line and array. The
 * memory that it takes does not grow with the length of the run. */
#ifndef WARPSCHOOL_OBSERVERS_SAMPLES_H
#define WARPSCHOOL_OBSERVERS_SAMPLES_H

#include "observers/cost.h"

typedef struct {
    uint64_t order;  /* among its group's accesses, from 1 */
    uint32_t launch; /* from 1 */
    SimDim grid, block_size, block;
    uint32_t warp;
    LaneMask lanes;
    uint32_t size, group_size; /* see request_group_size */
    Cost cost;
    uint32_t offsets[LANES];
} Sample;

/* One line's accesses of one kind to one object. */
typedef struct {
    const SimSite *site; /* the first that made one */
    SimLaunch launch;    /* in which it did */
    SimObject object;    /* a copy */
    SimAccessKind kind;
    uint64_t requests, cost, ideal;
    GArray *first; /* of Sample: the first few of the first few warps */
    Sample worst, last;
} SampleGroup;

typedef struct Sampler Sampler;

Sampler *sampler_new(void);
void sampler_free(Sampler *sampler);
SimObserver *sampler_observer(Sampler *sampler);
void sampler_reset(Sampler *sampler); /* between launches */

/* A kernel's SampleGroups as first met, or NULL. */
const GPtrArray *sampler_groups(const Sampler *sampler, const SimKernel *kernel);

/* Up to most of the first samples, then the worst and the last: in order, and each once. */
GArray *sample_group_choose(const SampleGroup *group, uint32_t most);

#endif
