/* The parts of a GPU that work has to queue for. */
#ifndef WARPSCHOOL_CLOCK_RESOURCES_H
#define WARPSCHOOL_CLOCK_RESOURCES_H

#include <math.h>

typedef enum {
    /* Each multiprocessor has its own of these. */
    USE_ISSUE,
    USE_FP32,
    USE_FP64,
    USE_ALU,
    USE_MULTIPLIER,
    USE_SPECIAL,
    USE_TENSOR,
    USE_CONSTANT,
    USE_BARRIER,
    USE_L1, /* shared memory and shuffles too */
    USE_L2_PORT,
    SM_RESOURCES,
    /* All share these. */
    USE_L2 = SM_RESOURCES,
    USE_DRAM,
    USE_HOT_SPOT, /* the part of L2 that holds a much-written address */
    USE_PCIE,
    /* These take time without being busy. */
    USE_LATENCY,
    USE_BLOCK_STARTS,
    USE_LAUNCH,
    RESOURCES,
} Resource;

/* Two demands that overlap imperfectly take longer than either, and less than their sum. The higher
 * the sharpness, the nearer this is to the larger of them. */
static inline double overlap(double a, double b, double sharpness)
{
    double larger = a > b ? a : b, smaller = a > b ? b : a;
    return smaller > 0 ? larger * pow(1 + pow(smaller / larger, sharpness), 1 / sharpness) : larger;
}

#endif
