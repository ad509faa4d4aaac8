/* How fast the parts of a GPU are: the parameters of the model in lib/clock. */
#ifndef WARPSCHOOL_GPU_SPEEDS_H
#define WARPSCHOOL_GPU_SPEEDS_H

#include <stdbool.h>

/* The whole L2 cache's time for each 128-byte line of a request, and for each 32-byte sector. */
typedef struct {
    double line, sector;
} L2Picoseconds;

typedef struct {
    bool is_measured; /* or else it has never been checked against the card */

    /* What one multiprocessor does in a cycle. */
    double fp32_lanes, fp64_lanes, half_lanes; /* half_lanes work on pairs */
    double alu_lanes, multiplier_lanes, special_lanes;
    double mma_flops, tensor_flops; /* on halves: by mma.sync, and by the best instruction */

    /* In cycles. DRAM's is that of the slowest among a warp's loads. */
    double l1_latency, shared_latency, constant_latency, l2_latency, dram_latency, atomic_latency;
    double block_start_cycles; /* between two blocks on one multiprocessor */

    double l1_bytes; /* with shared memory */
    L2Picoseconds l2_read_ps, l2_write_ps, l2_atomic_ps;
    double slice_cycles;                       /* for one slice of L2 to change a sector */
    double atomic_cycles, float_atomic_cycles; /* between two changes of one word */
    double dram_gbps; /* the most that a kernel gets; a GB/s is a byte per nanosecond */

    double launch_call_ns, other_call_ns, allocation_ns; /* on the host */
    double kernel_ns;                                    /* of one that does nothing */
    double wake_ns;                                      /* from the end of work to the host */
    double pinned_gbps, both_ways_gbps, pageable_gbps, migration_gbps;
} GpuSpeeds;

#endif
