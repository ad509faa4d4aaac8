/* How many blocks of a kernel one multiprocessor holds at once, and what stops it holding more. */
#ifndef WARPSCHOOL_GPU_OCCUPANCY_H
#define WARPSCHOOL_GPU_OCCUPANCY_H

#include "gpu/gpu.h"

#include <stddef.h>

typedef struct {
    uint32_t threads;   /* at least 1 */
    uint32_t registers; /* of a thread; 0 if ptxas has not said */
    size_t shared;      /* static and dynamic */
} BlockNeeds;

typedef enum {
    LIMITED_BY_THREADS,
    LIMITED_BY_BLOCKS,
    LIMITED_BY_REGISTERS,
    LIMITED_BY_SHARED,
} OccupancyLimit;

typedef struct {
    uint32_t blocks; /* 0 if not even one fits */
    OccupancyLimit limit;
} Occupancy;

enum { ASSUMED_REGISTERS = 32 };

Occupancy gpu_occupancy(const Gpu *gpu, BlockNeeds needs);

/* The most threads that a multiprocessor has registers for. */
uint32_t gpu_threads_with_registers(uint32_t registers);

/* How many clusters of this size fit on the whole GPU, given the blocks that fit on one SM. */
uint32_t gpu_resident_clusters(const Gpu *gpu, uint32_t blocks_per_sm, uint32_t size);

#endif
