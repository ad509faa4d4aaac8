/* A launch's time, from its sample and what it finds in L2. */
#ifndef WARPSCHOOL_CLOCK_ESTIMATE_H
#define WARPSCHOOL_CLOCK_ESTIMATE_H

#include "clock/sample.h"

/* What varies among launches that share a sample. */
typedef struct {
    double blocks;
    double dram_bytes, cold; /* as l2_use gives them */
    double pcie_ns;          /* for memory that is on the host */
} Circumstances;

typedef struct {
    double ns;
    double busy_ns;             /* the part of that for which other kernels could not use the GPU */
    double alone_ns[RESOURCES]; /* had it needed nothing but each */
    double wave_cycles, block_cycles; /* from start to start, and from start to end */
} Estimate;

Estimate estimate_launch(const Gpu *gpu, const Sample *sample, Circumstances circumstances);

#endif
