/* The GPUs that the simulator can be, a table each. The stand-in runtime has a copy of the tables,
 * so they use nothing but the C library. */
#ifndef WARPSCHOOL_GPU_GPU_H
#define WARPSCHOOL_GPU_GPU_H

#include "gpu/speeds.h"

#include <stdint.h>

/* What all of them share. */
enum {
    GPU_WARP_SIZE = 32,
    GPU_MAX_THREADS_PER_BLOCK = 1024,
    GPU_MAX_BLOCK_Z = 64,
    GPU_MAX_GRID_YZ = 65535,
    GPU_PORTABLE_CLUSTER = 8, /* blocks, on those that have clusters */
    GPU_MAX_CLUSTER = 16,
    GPU_SHARED_PER_BLOCK = 48 * 1024, /* unless a kernel asks for more */
    GPU_CONSTANT_BYTES = 64 * 1024,
    GPU_REGISTERS_PER_SM = 64 * 1024,
    GPU_SM_PARTITIONS = 4, /* each has a warp scheduler, and its share of the registers */
};

enum { MAX_GPUS = 16 }; /* in one machine */

typedef enum { GPU_H100, GPU_H200, GPU_A100, GPU_T4, GPU_RTX4090, GPU_COUNT } GpuId;

typedef struct {
    GpuId id;
    const char *name;    /* as --gpu takes it: "h100" */
    const char *title;   /* as it stands in a sentence: "H100" */
    uint32_t capability; /* 90 for compute capability 9.0 */
    uint32_t multiprocessors;
    uint32_t threads_per_sm, blocks_per_sm;
    uint32_t shared_per_sm;
    uint32_t shared_reserved; /* the driver's part of every block's shared memory */
    uint32_t shared_unit;     /* a block is given shared memory this many bytes at a time */
    uint32_t memory_gib;
    uint32_t l2_bytes, persisting_l2_bytes, access_window_bytes;
    uint32_t clock_khz, memory_clock_khz, memory_bus_bits;
    uint32_t copy_engines;
    uint32_t fp32_per_fp64;
    GpuSpeeds speeds;
} Gpu;

extern const Gpu gpus[GPU_COUNT];

#define GPU_DEFAULT (&gpus[GPU_H100])
#define GPU_NAMES "h100, h200, a100, t4 or rtx4090"

const Gpu *gpu_find(const char *name); /* in any case; NULL if there is none */

/* The most shared memory that a block can ask for. */
static inline uint32_t gpu_shared_opt_in(const Gpu *gpu)
{
    return gpu->shared_per_sm - gpu->shared_reserved;
}

static inline double gpu_cycles_per_ns(const Gpu *gpu)
{
    return gpu->clock_khz * 1e-6;
}

/* __nanosleep rounds up to a power of two, and gives about a millisecond at most. */
static inline double gpu_sleep_cycles(const Gpu *gpu, uint64_t nanoseconds)
{
    uint32_t slept = 32;
    while (slept < nanoseconds && slept < 1 << 20)
        slept *= 2;
    return slept * gpu_cycles_per_ns(gpu);
}

#endif
