/* Counts what kernels do, for each PTX instruction: the figures behind technique budgets,
 * --profile and the report. They are the same on every machine, and exact unless
 * counters_estimate_large_launches is called. */
#ifndef WARPSCHOOL_OBSERVERS_COUNTERS_H
#define WARPSCHOOL_OBSERVERS_COUNTERS_H

#include "sim/observer.h"

typedef struct {
    uint64_t warps;     /* executions by a warp */
    uint64_t threads;   /* by lanes that pass the guard; for a branch, that reach it */
    uint64_t waiting;   /* lanes that had not exited, but were on another path meanwhile */
    uint64_t branches;  /* conditional ones, by warps */
    uint64_t divergent; /* those on which a warp's lanes parted */
    uint64_t barriers;  /* __syncthreads and its kin, by warps */
    uint64_t
        overlapped; /* multiply-adds, by lanes, while a cp.async of their warp was on its way */
} Executions;

typedef struct {
    uint64_t requests; /* by warps */
    uint64_t lanes;    /* by threads */
    uint64_t bytes;
    /* Sectors in global and local memory, wavefronts in shared memory, passes in constant memory.
     * cost - ideal is the waste: in shared memory, the bank conflicts. See cost.h. */
    uint64_t cost, ideal;
    uint64_t collisions; /* lanes of an atomic that waited for another at the same address */
} Traffic;

/* One instruction's accesses of one kind to one object. */
typedef struct {
    PtxSpace space;
    SimAccessKind kind;
    uint32_t object_id; /* 0 for all the rest, once an instruction has reached very many */
    Traffic traffic;
} ObjectTraffic;

typedef struct {
    const SimSite *site;
    Executions executions;
    ObjectTraffic *objects;
    uint32_t object_count;
    bool is_branch, is_barrier, is_fma, is_copy;
} SiteCounts;

typedef struct {
    SimKernel *kernel;
    uint64_t launches;
    uint64_t threads; /* in all its launches */
    /* The largest of any launch. */
    uint64_t grid_blocks, grid_threads, block_threads, shared_bytes;
    uint64_t busiest_warp; /* the most instructions that one warp executed */
    SiteCounts *sites;     /* by SimSite.index; site is NULL where nothing was counted */
    uint32_t site_count;
    bool is_estimate; /* some launch was counted from a sample */
} KernelCounts;

typedef struct Counters Counters;

/* Executions and busiest_warp stay zero without count_instructions, which slows the run. What the
 * counts point to lives as long as the Sim. Pass counters_observer to sim_observe. */
Counters *counters_new(bool count_instructions);
/* Before sim_observe. Once exact counting would slow the run much, launches are counted from
 * rehearsals of a few blocks instead. */
void counters_estimate_large_launches(Counters *counters);

void counters_free(Counters *counters);
SimObserver *counters_observer(Counters *counters);
void counters_reset(Counters *counters); /* between launches */

const GPtrArray *counters_kernels(const Counters *counters); /* KernelCounts, as first launched */

/* ---- Sums ---- */

void executions_add(Executions *sum, const Executions *more);

static inline void traffic_add(Traffic *sum, const Traffic *more)
{
    sum->requests += more->requests;
    sum->lanes += more->lanes;
    sum->bytes += more->bytes;
    sum->cost += more->cost;
    sum->ideal += more->ideal;
    sum->collisions += more->collisions;
}

typedef enum {
    COUNT_LOADS = 1 << SIM_LOAD,
    COUNT_STORES = 1 << SIM_STORE,
    COUNT_ATOMICS = 1 << SIM_UPDATE,
    COUNT_ALL = COUNT_LOADS | COUNT_STORES | COUNT_ATOMICS,
} AccessKinds;

/* In one global or constant object, or with NULL in the whole space. */
Traffic site_traffic(const SiteCounts *counts, PtxSpace space, AccessKinds kinds,
                     const SimObject *object);

typedef struct {
    uint64_t value;
    SourceLine top; /* the line that contributed most; its file is NULL if none did */
} CounterTotal;

/* Adds up what measure says of each instruction, over all kernels. */
typedef uint64_t (*SiteMeasure)(const SiteCounts *counts, const void *data);
CounterTotal counters_total(const Counters *counters, SiteMeasure measure, const void *data);

/* Everything about some instructions, added up. */
typedef struct {
    SourceLine line;
    Executions executions;
    Traffic loads_and_stores[PTX_PARAM]; /* by space */
    Traffic atomics[PTX_PARAM];
} Summary;

void summary_add(Summary *summary, const SiteCounts *counts);
Traffic summary_traffic(const Summary *summary, PtxSpace space); /* atomics included */
Summary kernel_summary(const KernelCounts *kernel);
GArray *kernel_lines(const KernelCounts *kernel); /* a Summary for each line, by file and line */

#endif
