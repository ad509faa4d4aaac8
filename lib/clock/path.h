/* How long a block takes when it has a multiprocessor to itself: its warps wait for their own
 * results, for one another at barriers, and for the pipes that they share. */
#ifndef WARPSCHOOL_CLOCK_PATH_H
#define WARPSCHOOL_CLOCK_PATH_H

#include "clock/recorder.h"

/* What the whole launch says of one instruction. */
typedef struct {
    float busy[SM_RESOURCES]; /* cycles for each execution */
    float miss_latency;       /* of a request that misses L1 */
    /* The path adds to these, each block by its share. */
    double stalled;                        /* cycles that warps waited for it */
    double reading_cycles[2], readings[2]; /* as in SimReading */
} PathSite;

typedef struct {
    const MachineCode *code;
    const Gpu *gpu;
    const Reach *reaches;
    PathSite *sites;
    uint32_t warps, registers;
} PathSetting;

double path_cycles(const PathSetting *setting, const Event *events, size_t count, double share);

/* The time that a multiprocessor needs for these demands, in any unit. */
double busiest_pipe(const double busy[SM_RESOURCES]);

#endif
