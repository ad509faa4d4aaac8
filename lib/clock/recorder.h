/* The observer of rehearsals. It counts what each instruction does, passes global and local
 * accesses through a model of the L1 cache, and keeps the order of each warp's steps. */
#ifndef WARPSCHOOL_CLOCK_RECORDER_H
#define WARPSCHOOL_CLOCK_RECORDER_H

#include "clock/machine_code.h"

enum { LINE_BYTES = 128, DRAM_BURST_BYTES = 64, SLICE_BYTES = 512 };

/* What goes on to L2. */
typedef struct {
    double lines, bursts, sectors;
} Flow;

/* One instruction's work in one block, or in the whole launch. */
typedef struct {
    double executions, lanes;
    double l1_cycles, constant_cycles;
    double wasted_cycles; /* of those, on bank conflicts and scattered addresses */
    double bytes, sectors_asked;
    Flow flow;
    double scattered_sectors; /* of the flow, by requests with no pattern */
    double forgotten_sectors; /* the block had them, but so long ago that L2 has lost them */
    double atomic_passes;     /* over sectors: one for each lane that shares an address */
    double lanes_in_line;     /* of an atomic, that wait for another with the same address */
} Work;

/* Where one instruction's accesses went, in all blocks. */
typedef struct {
    PtxSpace space;
    SimAccessKind kind;
    const SimObject *object; /* the last; NULL if it has made none */
    uint64_t low, high;      /* offsets in that */
    bool is_unmerged;        /* its neighbours could not join it after all */
} Reach;

/* A step, in the order of the rehearsal. */
typedef struct {
    uint32_t site;
    float repeats;
    float amount; /* cycles of L1 or of constant memory; or of sleep */
    uint8_t warp;
    uint8_t missed_lines;
    uint8_t mbarrier; /* that a bulk load reports to, or a wait has passed: from 1, or 0 */
} Event;

enum { TOLD_MBARRIERS = 32 }; /* so many neighbours are told apart */

static inline bool bypasses_l1(const SimSite *site)
{
    return site->flags & (SITE_VOLATILE | SITE_ACQUIRES) || site_is_bulk_copy(site);
}

typedef struct Recorder Recorder;

typedef struct {
    const MachineCode *code;
    const Gpu *gpu;
    Reach *reaches; /* by site */
    double l1_lines, warps_on_sm, warps_on_gpu;
} RecorderSetting;

Recorder *recorder_new(void);
void recorder_free(Recorder *recorder);

/* Starts on a launch. */
void recorder_begin(Recorder *recorder, RecorderSetting setting);

/* Rehearses a block. Its work, by site, lasts until the next; its steps are added to events. */
const Work *recorder_rehearse(Recorder *recorder, const SimLaunch *launch, uint64_t block,
                              GArray *events);

/* The chance that two writes by different blocks go to one slice of L2, and to one sector. */
typedef struct {
    double slice, sector;
} Crowding;

Crowding recorder_crowding(const Recorder *recorder, SimAccessKind kind);

#endif
