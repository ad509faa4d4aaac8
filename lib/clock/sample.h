/* What a few rehearsed blocks say of a whole launch, whatever is in L2 when it starts. */
#ifndef WARPSCHOOL_CLOCK_SAMPLE_H
#define WARPSCHOOL_CLOCK_SAMPLE_H

#include "clock/caches.h"
#include "clock/path.h"
#include "gpu/occupancy.h"
#include "ptx/ptxas.h"

typedef struct {
    double blocks;
    uint32_t warps; /* of a block */
    Occupancy occupancy;
    uint32_t resident; /* blocks on the busiest multiprocessor */
    uint64_t steps;    /* that were rehearsed: what this cost */

    /* Of the whole launch. */
    Work *work;                  /* by site */
    Reach *reaches;              /* by site */
    GArray *spans;               /* of Span */
    double (*cycles)[RESOURCES]; /* by site: what it asks of each resource, all blocks together */
    double total[RESOURCES];
    double instructions, flops, matrix_flops, matrix_cost;
    double spilled_words; /* moved by warps */

    /* A block alone on its multiprocessor, if all arrays are in L2 at the start, or none is. */
    double warm_cycles, cold_cycles;
    double longest_block; /* over the mean */
    SimReading *readings; /* by site; NULL unless it reads the clock */
} Sample;

/* A rehearsed step costs a hundred real ones, so this much of the work is what can be afforded. */
#define REHEARSED_SHARE 0.0015

/* usage may be NULL. */
Sample *sample_new(Recorder *recorder, const Gpu *gpu, const MachineCode *code,
                   const SimLaunch *launch, const PtxasUsage *usage);
void sample_free(Sample *sample);

#endif
