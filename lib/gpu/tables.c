/* Limits are those of the CUDA C++ Programming Guide's table of compute capabilities. The H100 is
 * the SXM5 model, and the A100 the one with 40 GB.
 *
 * The H100's speeds are from the microbenchmarks in tests/clock, and the H200's are those with its
 * own DRAM. For the others the widths and bandwidths are the data sheets', and the rest is the
 * H100's, scaled by the clock and the number of multiprocessors. */
#include "gpu/gpu.h"

#include <stddef.h>
#include <strings.h>

enum { KIB = 1024, MIB = 1024 * 1024 };

#define HOPPER                                                                             \
    .capability = 90, .multiprocessors = 132, .threads_per_sm = 2048, .blocks_per_sm = 32, \
    .shared_per_sm = 228 * KIB, .shared_reserved = KIB, .shared_unit = 128,                \
    .access_window_bytes = 128 * MIB, .clock_khz = 1980000, .copy_engines = 3, .fp32_per_fp64 = 2

/* What no data sheet gives. l2 scales the time that the L2 cache takes over a request. */
#define AS_ON_HOPPER(l2)                                                                    \
    .alu_lanes = 64, .multiplier_lanes = 64, .special_lanes = 16, .l1_latency = 33,         \
    .shared_latency = 24, .constant_latency = 29, .l2_latency = 280, .atomic_latency = 500, \
    .block_start_cycles = 157, .l2_read_ps = {3.6 * (l2), 3.8 * (l2)},                      \
    .l2_write_ps = {9.3 * (l2), 5.6 * (l2)}, .l2_atomic_ps = {6.5 * (l2), 5.5 * (l2)},      \
    .slice_cycles = 1.28, .atomic_cycles = 1.46, .float_atomic_cycles = 3.48

/* The host's side depends on the machine. These are of the one that held the H100. */
#define HOST(pcie)                                                                       \
    .launch_call_ns = 3400, .other_call_ns = 1250, .wake_ns = 4000, .kernel_ns = 1300,   \
    .allocation_ns = 40000, .pinned_gbps = 53.5 * (pcie), .both_ways_gbps = 68 * (pcie), \
    .pageable_gbps = 12, .migration_gbps = 7.9

#define HOPPER_SPEEDS                                                                \
    AS_ON_HOPPER(1), HOST(1), .fp32_lanes = 128, .fp64_lanes = 60, .half_lanes = 64, \
                              .mma_flops = 2400, .tensor_flops = 4096, .l1_bytes = 256 * KIB

const Gpu gpus[GPU_COUNT] = {
    {
        .id = GPU_H100,
        .name = "h100",
        .title = "H100",
        HOPPER,
        .memory_gib = 80,
        .l2_bytes = 50 * MIB,
        .persisting_l2_bytes = 32000 * KIB,
        .memory_clock_khz = 2619000,
        .memory_bus_bits = 5120,
        .speeds = {HOPPER_SPEEDS, .is_measured = true, .dram_gbps = 3240, .dram_latency = 870},
    },
    {
        .id = GPU_H200,
        .name = "h200",
        .title = "H200",
        HOPPER,
        .memory_gib = 140,
        .l2_bytes = 60 * MIB,
        .persisting_l2_bytes = 38400 * KIB,
        .memory_clock_khz = 3201000,
        .memory_bus_bits = 6016,
        .speeds = {HOPPER_SPEEDS, .is_measured = true, .dram_gbps = 4500, .dram_latency = 870},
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
        .memory_gib = 40,
        .l2_bytes = 40 * MIB,
        .persisting_l2_bytes = 25 * MIB,
        .access_window_bytes = 128 * MIB,
        .clock_khz = 1410000,
        .memory_clock_khz = 1215000,
        .memory_bus_bits = 5120,
        .copy_engines = 3,
        .fp32_per_fp64 = 2,
        .speeds = {AS_ON_HOPPER(1.55), HOST(0.47), .fp32_lanes = 64, .fp64_lanes = 32,
                   .half_lanes = 128, .mma_flops = 2048, .tensor_flops = 2048,
                   .l1_bytes = 192 * KIB, .dram_gbps = 1440, .dram_latency = 700},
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
        .memory_gib = 16,
        .l2_bytes = 4 * MIB,
        .clock_khz = 1590000,
        .memory_clock_khz = 5001000,
        .memory_bus_bits = 256,
        .copy_engines = 3,
        .fp32_per_fp64 = 32,
        .speeds = {AS_ON_HOPPER(4.1), HOST(0.23), .fp32_lanes = 64, .fp64_lanes = 2,
                   .half_lanes = 64, .mma_flops = 1024, .tensor_flops = 1024, .l1_bytes = 96 * KIB,
                   .dram_gbps = 280, .dram_latency = 740},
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
        .memory_gib = 24,
        .l2_bytes = 72 * MIB,
        .persisting_l2_bytes = 50688 * KIB,
        .access_window_bytes = 128 * MIB,
        .clock_khz = 2520000,
        .memory_clock_khz = 10501000,
        .memory_bus_bits = 384,
        .copy_engines = 2,
        .fp32_per_fp64 = 64,
        .speeds = {AS_ON_HOPPER(1.1), HOST(0.47), .fp32_lanes = 128, .fp64_lanes = 2,
                   .half_lanes = 64, .mma_flops = 512, .tensor_flops = 512, .l1_bytes = 128 * KIB,
                   .dram_gbps = 950, .dram_latency = 800},
    },
};

const Gpu *gpu_find(const char *name)
{
    for (const Gpu *gpu = gpus; gpu < gpus + GPU_COUNT; gpu++)
        if (strcasecmp(gpu->name, name) == 0)
            return gpu;
    return NULL;
}
