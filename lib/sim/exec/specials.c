/* Special registers. All but the clocks are set before a warp starts. */
#include "sim/exec/handlers.h"
#include "sim/exec/warp.h"
#include "sim/rehearsal/rehearsal.h"

#include <string.h>

enum { PER_BLOCK = 1, WIDE = 2, CLOCK = 4, PER_LANE = 8 };

// clang-format off
#define SPECIALS(X)                                                           \
    X(TID_X, "%tid.x", PER_LANE, thread % launch->block.x)                    \
    X(TID_Y, "%tid.y", PER_LANE, thread / launch->block.x % launch->block.y)  \
    X(TID_Z, "%tid.z", PER_LANE, thread / launch->block.x / launch->block.y)  \
    X(NTID_X, "%ntid.x", 0, launch->block.x)                                  \
    X(NTID_Y, "%ntid.y", 0, launch->block.y)                                  \
    X(NTID_Z, "%ntid.z", 0, launch->block.z)                                  \
    X(CTAID_X, "%ctaid.x", PER_BLOCK, block->index.x)                         \
    X(CTAID_Y, "%ctaid.y", PER_BLOCK, block->index.y)                         \
    X(CTAID_Z, "%ctaid.z", PER_BLOCK, block->index.z)                         \
    X(NCTAID_X, "%nctaid.x", 0, launch->grid.x)                               \
    X(NCTAID_Y, "%nctaid.y", 0, launch->grid.y)                               \
    X(NCTAID_Z, "%nctaid.z", 0, launch->grid.z)                               \
    X(CLUSTERID_X, "%clusterid.x", PER_BLOCK, block->index.x / cluster.x)      \
    X(NCLUSTERID_X, "%nclusterid.x", 0, launch->grid.x / cluster.x)            \
    X(CLUSTER_CTAID_X, "%cluster_ctaid.x", PER_BLOCK, block->index.x % cluster.x) \
    X(CLUSTER_NCTAID_X, "%cluster_nctaid.x", 0, cluster.x)                     \
    X(CLUSTERID_Y, "%clusterid.y", PER_BLOCK, block->index.y / cluster.y)      \
    X(NCLUSTERID_Y, "%nclusterid.y", 0, launch->grid.y / cluster.y)            \
    X(CLUSTER_CTAID_Y, "%cluster_ctaid.y", PER_BLOCK, block->index.y % cluster.y) \
    X(CLUSTER_NCTAID_Y, "%cluster_nctaid.y", 0, cluster.y)                     \
    X(CLUSTERID_Z, "%clusterid.z", PER_BLOCK, block->index.z / cluster.z)      \
    X(NCLUSTERID_Z, "%nclusterid.z", 0, launch->grid.z / cluster.z)            \
    X(CLUSTER_CTAID_Z, "%cluster_ctaid.z", PER_BLOCK, block->index.z % cluster.z) \
    X(CLUSTER_NCTAID_Z, "%cluster_nctaid.z", 0, cluster.z)                     \
    X(CLUSTER_RANK, "%cluster_ctarank", PER_BLOCK, block->rank)               \
    X(CLUSTER_SIZE, "%cluster_nctarank", 0, sim_dim_volume(cluster))          \
    X(HAS_CLUSTERS, "%is_explicit_cluster", 0, launch->cluster.x != 0)        \
    X(LANEID, "%laneid", PER_LANE, lane)                                      \
    X(WARPID, "%warpid", 0, warp->base.index)                                 \
    X(NWARPID, "%nwarpid", 0, sim_gpu(sim)->threads_per_sm / LANES)           \
    X(SMID, "%smid", PER_BLOCK, block->number % sim_gpu(sim)->multiprocessors) \
    X(NSMID, "%nsmid", 0, sim_gpu(sim)->multiprocessors)                      \
    X(GRIDID, "%gridid", WIDE, launch->id)                                    \
    X(LANEMASK_EQ, "%lanemask_eq", PER_LANE, 1U << lane)                      \
    X(LANEMASK_LT, "%lanemask_lt", PER_LANE, low_bits(lane))                  \
    X(LANEMASK_LE, "%lanemask_le", PER_LANE, low_bits(lane + 1))              \
    X(LANEMASK_GE, "%lanemask_ge", PER_LANE, ~low_bits(lane))                 \
    X(LANEMASK_GT, "%lanemask_gt", PER_LANE, ~low_bits(lane + 1))             \
    X(DYNAMIC_SMEM, "%dynamic_smem_size", 0, launch->dynamic_shared)          \
    X(TOTAL_SMEM, "%total_smem_size", 0,                                      \
      launch->dynamic_shared + warp->block->program->static_shared)           \
    X(ENVREG1, "%envreg1", 0, grid_workspace(warp) >> 32)                     \
    X(ENVREG2, "%envreg2", 0, grid_workspace(warp))                           \
    X(CLOCK32, "%clock", CLOCK, warp->cycles)                                    \
    X(CLOCK_HI, "%clock_hi", CLOCK, warp->cycles >> 32)                          \
    X(CLOCK64, "%clock64", CLOCK | WIDE, warp->cycles)                           \
    X(TIMER, "%globaltimer", CLOCK | WIDE, nanoseconds(warp))                         \
    X(TIMER_LO, "%globaltimer_lo", CLOCK, nanoseconds(warp))                          \
    X(TIMER_HI, "%globaltimer_hi", CLOCK, nanoseconds(warp) >> 32)
// clang-format on

#define AS_ID(id, name, traits, value) id,
#define AS_ROW(id, name, traits, value) {name, traits},
#define AS_CASE(id, name, traits, value)                       \
    case id:                                                   \
        for (uint32_t lane = 0; lane < count; lane++) {        \
            uint32_t thread = warp->base.index * LANES + lane; \
            (void)thread;                                      \
            values[lane] = (uint64_t)(value);                  \
        }                                                      \
        break;

enum { SPECIALS(AS_ID) };

static const struct {
    const char *name;
    uint32_t traits;
} specials[] = {SPECIALS(AS_ROW)};

static uint64_t grid_workspace(const Warp *warp)
{
    const Object *workspace = warp->worker->run->workspace;
    return workspace ? workspace->base.address : 0;
}

static uint64_t nanoseconds(const Warp *warp)
{
    return (uint64_t)((double)warp->cycles / gpu_cycles_per_ns(sim_gpu(warp->worker->sim)));
}

static void special_values(const Warp *warp, Special special, uint64_t values[LANES],
                           uint32_t count)
{
    const SimLaunch *launch = warp->worker->launch;
    const SimBlock *block = &warp->block->base;
    const Sim *sim = warp->worker->sim;
    SimDim cluster = sim_cluster_shape(launch);
    switch (special) {
        SPECIALS(AS_CASE)
    default:
        g_assert_not_reached();
    }
}

bool special_find(const char *name, Special *special)
{
    for (*special = 0; *special < G_N_ELEMENTS(specials); ++*special)
        if (strcmp(specials[*special].name, name) == 0)
            return true;
    return false;
}

const char *special_name(Special special)
{
    return specials[special].name;
}

bool special_is_wide(Special special)
{
    return specials[special].traits & WIDE;
}

bool special_is_per_block(Special special)
{
    return specials[special].traits & PER_BLOCK;
}

bool special_is_uniform(Special special)
{
    return !(specials[special].traits & PER_LANE);
}

bool special_is_clock(Special special)
{
    return specials[special].traits & CLOCK;
}

void special_fill(Warp *warp, const Value *value)
{
    uint64_t values[LANES];
    special_values(warp, (Special)value->bits, values, LANES);
    for (uint32_t lane = 0; lane < LANES; lane++)
        register_set(warp, value->at, value->wide, lane, values[lane]);
}

uint32_t special_of_block(const Block *block, const Value *value)
{
    uint64_t values[LANES];
    special_values(block->warps[0], (Special)value->bits, values, 1);
    return (uint32_t)values[0];
}

static uint32_t cycles_to_reading(const Warp *warp, const SimSite *site)
{
    const SimClocks *clocks = &warp->worker->launch->clocks;
    if (site->index >= clocks->site_count)
        return REHEARSED_CYCLES_PER_READING;
    return clocks->readings[site->index].cycles_after[warp->last_reading == site];
}

void special_start_clock(Warp *warp)
{
    const SimClocks *clocks = &warp->worker->launch->clocks;
    uint64_t wave = clocks->blocks_in_wave ? warp->block->base.number / clocks->blocks_in_wave : 0;
    warp->cycles = clocks->first_cycle + wave * clocks->cycles_in_wave;
    warp->last_reading = NULL;
}

void run_clock(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    uint64_t values[LANES];
    const SimSite *site = OP_OF(operands)->site;
    warp->cycles += cycles_to_reading(warp, site);
    warp->last_reading = site;
    special_values(warp, (Special)operands->mode, values, LANES);
    FOR_LANES_IN (lane, lanes->active)
        operand_set(warp, OP_OF(operands), 0, lane, values[lane]);
}

void run_sleep(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    uint64_t asked = operand_get(warp, OP_OF(operands), 0, first_lane(lanes->active));
    warp->cycles += (uint64_t)gpu_sleep_cycles(sim_gpu(warp->worker->sim), asked);
}
