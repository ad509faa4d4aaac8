/* Follows one thread through each launch: its instructions, their results and its accesses. */
#ifndef WARPSCHOOL_OBSERVERS_TRACE_H
#define WARPSCHOOL_OBSERVERS_TRACE_H

#include "sim/observer.h"

enum { TRACE_MAX_VALUES = 8, TRACE_MAX_STORED = 16 };

/* Coordinates, or with is_flat a number in x, counted with x fastest. */
typedef struct {
    SimDim at;
    bool is_flat;
} TraceIndex;

typedef struct {
    TraceIndex block, thread;
    uint32_t launch;    /* only this one, from 1; or 0 */
    const char *kernel; /* only those whose name contains this; or NULL */
    uint64_t limit;     /* of steps kept; later ones are only counted */
} TraceOptions;

typedef struct {
    SimObject object; /* a copy; its size is 0 if there was no access */
    SimAccessKind kind;
    uint32_t offset, size;
    uint8_t stored[TRACE_MAX_STORED];
} TraceAccess;

typedef struct {
    const SimSite *site;
    uint64_t waited; /* instructions that other lanes of the warp ran since the step before */
    LaneMask lanes, enabled;
    SimValue results[TRACE_MAX_VALUES];
    uint32_t result_count;
    bool reads_undefined;
    TraceAccess access;
} TraceStep;

typedef struct {
    SimLaunch launch;
    uint32_t number; /* from 1, among all launches */
    bool has_thread;
    uint64_t block;
    uint32_t thread;
    GArray *steps; /* of TraceStep */
    uint64_t dropped;
} TraceLaunch;

typedef struct Tracer Tracer;

Tracer *tracer_new(const TraceOptions *options);
void tracer_free(Tracer *tracer);
SimObserver *tracer_observer(Tracer *tracer);

/* The TraceLaunch of each launch that the options choose. */
const GArray *tracer_launches(const Tracer *tracer);
uint32_t tracer_launch_count(const Tracer *tracer); /* chosen or not */

#endif
