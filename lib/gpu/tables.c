/* Limits are those of the CUDA C++ Programming Guide's table of compute capabilities. The H100 is
 * the SXM5 model, and the A100 the one with 40 GB. */
#include "gpu/gpu.h"

#include <stddef.h>
#include <strings.h>

enum { KIB = 1024, MIB = 1024 * 1024 };

#define HOPPER                                                                             \
    .capability = 90, .multiprocessors = 132, .threads_per_sm = 2048, .blocks_per_sm = 32, \
    .shared_per_sm = 228 * KIB, .shared_reserved = KIB, .shared_unit = 128,                \
    .access_window_bytes = 128 * MIB, .clock_khz = 1980000, .copy_engines = 3, .fp32_per_fp64 = 2

const Gpu gpus[GPU_COUNT] = {
    {
        .id = GPU_H100,
        .name = "h100",
        .title = "H100",
        HOPPER,
        .l2_bytes = 50 * MIB,
        .persisting_l2_bytes = 32000 * KIB,
        .memory_clock_khz = 2619000,
        .memory_bus_bits = 5120,
    },
    {
        .id = GPU_H200,
        .name = "h200",
        .title = "H200",
        HOPPER,
        .l2_bytes = 60 * MIB,
        .persisting_l2_bytes = 38400 * KIB,
        .memory_clock_khz = 3201000,
        .memory_bus_bits = 6016,
    },
    {
        .id = GPU_A100,
        .name = "a100",
        .title = "A100",
        .capability = 80,
        .multiprocessors = 108,
        .threads_per_sm = 2048,
        .blocks_per_sm = 32,
        .shared_per_sm = 164 * KIB,
        .shared_reserved = KIB,
        .shared_unit = 128,
        .l2_bytes = 40 * MIB,
        .persisting_l2_bytes = 25 * MIB,
        .access_window_bytes = 128 * MIB,
        .clock_khz = 1410000,
        .memory_clock_khz = 1215000,
        .memory_bus_bits = 5120,
        .copy_engines = 3,
        .fp32_per_fp64 = 2,
    },
    {
        .id = GPU_T4,
        .name = "t4",
        .title = "T4",
        .capability = 75,
        .multiprocessors = 40,
        .threads_per_sm = 1024,
        .blocks_per_sm = 16,
        .shared_per_sm = 64 * KIB,
        .shared_unit = 256,
        .l2_bytes = 4 * MIB,
        .clock_khz = 1590000,
        .memory_clock_khz = 5001000,
        .memory_bus_bits = 256,
        .copy_engines = 3,
        .fp32_per_fp64 = 32,
    },
    {
        .id = GPU_RTX4090,
        .name = "rtx4090",
        .title = "RTX 4090",
        .capability = 89,
        .multiprocessors = 128,
        .threads_per_sm = 1536,
        .blocks_per_sm = 24,
        .shared_per_sm = 100 * KIB,
        .shared_reserved = KIB,
        .shared_unit = 128,
        .l2_bytes = 72 * MIB,
        .persisting_l2_bytes = 50688 * KIB,
        .access_window_bytes = 128 * MIB,
        .clock_khz = 2520000,
        .memory_clock_khz = 10501000,
        .memory_bus_bits = 384,
        .copy_engines = 2,
        .fp32_per_fp64 = 64,
    },
};

const Gpu *gpu_find(const char *name)
{
    for (const Gpu *gpu = gpus; gpu < gpus + GPU_COUNT; gpu++)
        if (strcasecmp(gpu->name, name) == 0)
            return gpu;
    return NULL;
}
