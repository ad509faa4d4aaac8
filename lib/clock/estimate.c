/* Blocks run in waves. A wave takes about as long as one block would alone, or as its blocks need
 * of the busiest resource, whichever is more; where the two are close it takes longer than both. */
#include "clock/estimate.h"

static const double MEMORY_SHARPNESS = 3, START_SHARPNESS = 10;

/* From one block's end to the first instruction of the next. */
static const double TURNOVER_CYCLES = 60, TURNOVER_CYCLES_FOR_WARP = 10.6;

/* In cycles, for the mean block. */
typedef struct {
    double alone;     /* its own use of its multiprocessor's pipes is in this */
    double own_pipes; /* that use */
    double demand;    /* on those pipes and on memory */
} BlockTime;

static double wave_cycles(BlockTime block, double blocks)
{
    double waiting = sqrt(block.alone * block.alone - block.own_pipes * block.own_pipes);
    return blocks > 0 ? hypot(waiting, blocks * block.demand) : 0;
}

Estimate estimate_launch(const Gpu *gpu, const Sample *sample, Circumstances circumstances)
{
    const GpuSpeeds *speeds = &gpu->speeds;
    double per_ns = gpu_cycles_per_ns(gpu), scale = circumstances.blocks / sample->blocks;
    double room = MAX(sample->occupancy.blocks, 1);
    double on_busiest = ceil(circumstances.blocks / gpu->multiprocessors);
    double resident = MIN(room, on_busiest), waves = ceil(on_busiest / resident);

    double cycles[RESOURCES];
    for (Resource pipe = 0; pipe < SM_RESOURCES; pipe++)
        cycles[pipe] = sample->total[pipe] / sample->blocks * on_busiest;
    cycles[USE_L2] = sample->total[USE_L2] * scale;
    cycles[USE_DRAM] = circumstances.dram_bytes / speeds->dram_gbps * per_ns;
    cycles[USE_HOT_SPOT] = sample->total[USE_HOT_SPOT] * scale;
    cycles[USE_PCIE] = circumstances.pcie_ns * per_ns;
    cycles[USE_BLOCK_STARTS] = (on_busiest - 1) * speeds->block_start_cycles;
    cycles[USE_LAUNCH] = speeds->kernel_ns * per_ns;

    double pipes = busiest_pipe(cycles), memory = 0;
    for (Resource resource = USE_L2; resource <= USE_PCIE; resource++)
        memory = overlap(memory, cycles[resource], MEMORY_SHARPNESS);
    double path =
        sample->warm_cycles + circumstances.cold * (sample->cold_cycles - sample->warm_cycles);
    double turnover = TURNOVER_CYCLES + TURNOVER_CYCLES_FOR_WARP * sample->warps;
    BlockTime block = {.alone = MAX(path, pipes / on_busiest) + turnover,
                       .own_pipes = pipes / on_busiest,
                       .demand = overlap(pipes, memory, MEMORY_SHARPNESS) / on_busiest};
    double total = (waves - 1) * wave_cycles(block, resident) +
                   wave_cycles(block, on_busiest - (waves - 1) * resident);
    total = overlap(MAX(total, path * sample->longest_block), cycles[USE_BLOCK_STARTS],
                    START_SHARPNESS);
    cycles[USE_LATENCY] =
        MAX(waves * block.alone, path * sample->longest_block) - waves * block.own_pipes;

    double filled = MIN(circumstances.blocks / gpu->multiprocessors / room, 1);
    Estimate estimate = {
        .ns = (total - TURNOVER_CYCLES + cycles[USE_LAUNCH]) / per_ns,
        .busy_ns = MAX(MAX(memory, total * filled),
                       pipes * circumstances.blocks / on_busiest / gpu->multiprocessors) /
                   per_ns,
        .wave_cycles = total / waves,
        .block_cycles = total / waves - turnover,
    };
    for (Resource resource = 0; resource < RESOURCES; resource++)
        estimate.alone_ns[resource] = cycles[resource] / per_ns;
    return estimate;
}
