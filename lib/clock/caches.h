/* What a launch's traffic costs beyond L1, and which arrays are in L2 from earlier work. */
#ifndef WARPSCHOOL_CLOCK_CACHES_H
#define WARPSCHOOL_CLOCK_CACHES_H

#include "clock/recorder.h"

double l2_nanoseconds(const Gpu *gpu, SimAccessKind kind, double lines, double sectors);

/* The part of one array that some work uses. */
typedef struct {
    const SimObject *object; /* NULL for local memory */
    uint64_t low, high;
    double footprint;           /* the bytes of that which it touches */
    double first_read, written; /* bytes from and to DRAM, unless they are in L2 already */
    double moved_again;         /* bytes that L2 cannot keep for as long as they are needed */
    double waited_for; /* of what is read, less much of what blocks ask for at the same time */
    double read, sent; /* bytes that pass between it and the multiprocessors */
} Span;

/* The blocks that are on the GPU at once. */
typedef struct {
    double blocks, warps;
    double columns, rows; /* of the grid that they cover */
    double count;         /* of waves in the launch */
} Wave;

/* A Span for each array. */
GArray *spans_of(const Gpu *gpu, const MachineCode *code, const Work *work, const Reach *reaches,
                 Wave wave);
const Span *span_for(const GArray *spans, const Reach *reach);

enum { L2_SPANS = 24 };

/* The spans that were used most recently, the latest first. All zeros is an empty cache. */
typedef struct {
    struct {
        const SimObject *object;
        uint64_t low, high;
        double footprint;
        uint64_t work;
    } spans[L2_SPANS];
    uint32_t count;
    uint64_t work_count;
} L2Contents;

/* Notes one piece of work, and returns the bytes that it moves to and from DRAM. *cold is the share
 * of its first reads that find nothing in L2. */
double l2_use(L2Contents *l2, const Gpu *gpu, const Span *spans, uint32_t count, double *cold);

#endif
