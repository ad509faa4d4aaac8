/* A kernel's modelled time, and the reasons for it, in plain words. */
#ifndef WARPSCHOOL_CLOCK_EXPLAIN_H
#define WARPSCHOOL_CLOCK_EXPLAIN_H

#include "clock/model.h"

char *time_in_words(double ns); /* "1.25 ms" */

/* "Times are estimates for an H100 ...", as a sentence. */
char *model_caveat(const Gpu *gpu);

const char *resource_name(Resource resource);
Resource kernel_bound(const KernelTime *time);

/* What bounds it, and what would help. */
char *explain_bound(const Gpu *gpu, const KernelTime *time);

/* The share of a multiprocessor's warps that are there, and why no more. */
double kernel_occupancy(const Gpu *gpu, const KernelTime *time);
char *explain_occupancy(const Gpu *gpu, const KernelTime *time);

/* In operations and bytes of DRAM for each nanosecond. */
typedef struct {
    double flops, bytes;
    double peak_flops, peak_bytes;
    const char *pipe; /* whose peak that is: "fp32" */
} Roofline;

Roofline kernel_roofline(const Gpu *gpu, const KernelTime *time);
char *explain_roofline(Roofline roofline);

typedef struct {
    SourceLine line;
    double share; /* of the kernel's time */
    char *why;
} CostlyLine;

/* Of CostlyLine, the costliest first; those that matter, and no more than `most`. */
GArray *costliest_lines(const KernelTime *time, guint most);

#endif
