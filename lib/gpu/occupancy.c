#include "gpu/occupancy.h"

enum { REGISTER_UNIT = 8 }; /* a thread is given registers this many at a time */

static size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

uint32_t gpu_threads_with_registers(uint32_t registers)
{
    size_t per_warp =
        round_up(registers ? registers : ASSUMED_REGISTERS, REGISTER_UNIT) * GPU_WARP_SIZE;
    size_t warps_per_partition = GPU_REGISTERS_PER_SM / GPU_SM_PARTITIONS / per_warp;
    return (uint32_t)warps_per_partition * GPU_SM_PARTITIONS * GPU_WARP_SIZE;
}

Occupancy gpu_occupancy(const Gpu *gpu, BlockNeeds needs)
{
    size_t threads = round_up(needs.threads, GPU_WARP_SIZE);
    size_t shared = round_up(needs.shared + gpu->shared_reserved, gpu->shared_unit);
    const size_t room[] = {
        [LIMITED_BY_THREADS] = gpu->threads_per_sm / threads,
        [LIMITED_BY_BLOCKS] = gpu->blocks_per_sm,
        [LIMITED_BY_REGISTERS] = gpu_threads_with_registers(needs.registers) / threads,
        [LIMITED_BY_SHARED] = shared ? gpu->shared_per_sm / shared : gpu->blocks_per_sm,
    };
    OccupancyLimit least = LIMITED_BY_THREADS;
    for (OccupancyLimit limit = LIMITED_BY_BLOCKS; limit <= LIMITED_BY_SHARED; limit++)
        if (room[limit] < room[least])
            least = limit;
    return (Occupancy){(uint32_t)room[least], least};
}

/* A cluster stays within one group of SMs, and an SM holds at most eight blocks that are in any.
 * The groups differ from chip to chip. These are one chip's, whose last few SMs take only pairs. */
uint32_t gpu_resident_clusters(const Gpu *gpu, uint32_t blocks_per_sm, uint32_t size)
{
    static const uint32_t groups[] = {18, 18, 16, 16, 16, 16, 16, 8};
    if (size == 1)
        return blocks_per_sm * gpu->multiprocessors;
    uint32_t blocks = blocks_per_sm < 8 ? blocks_per_sm : 8;
    uint32_t clusters = 0;
    for (unsigned i = 0; i < sizeof groups / sizeof *groups; i++)
        clusters += groups[i] < size ? 0 : groups[i] * blocks / size;
    return size == 2 ? blocks * gpu->multiprocessors / 2 : clusters;
}
