#include "clock/sample.h"

#include "observers/cost.h"
#include "sim/rehearsal/rehearsal.h"

enum {
    FEWEST_BLOCKS = 4, /* the first, the last, and two that stand for the rest */
    MOST_BLOCKS = 256,
    ALLOWED_STEPS = 60000, /* however small the launch */
    MOST_STEPS = 1500000,  /* however large, once there are enough blocks for a rough mean */
    ROUGH_MEAN_BLOCKS = 12,
    CHEAP_STEPS = 4000, /* so few that more blocks are worth a look, though all seem alike */
};

/* Blocks are added until the mean of their work is known this well. */
static const double WANTED_ERROR = 0.02;

/* Between a multiprocessor and L2. */
static const double PORT_CYCLES_FOR_LINE = 0.9, PORT_CYCLES_FOR_SECTOR = 0.15;
static const double FILL_CYCLES_FOR_SECTOR = 0.25; /* of L1 itself */

/* Tiles that many blocks load at once cost L2 less than as many loads would. Fitted to wgmma. */
static const double BULK_L2_SHARE = 0.5;

static const double L1_SHARE_KEPT = 0.8; /* the rest holds what is on its way */
static const double SWAP_CYCLES_FOR_RIVAL = 0.19;
static const double WIDE_ATOMIC_COST = 1.7; /* of 64 bits, against 32 */

/* ptxas does not say where it spills. Most of it is in the busiest loop. */
static const double SPILLS_IN_HOT_CODE = 0.6;

typedef struct {
    guint first_event, end_event;
    double instructions;
    bool is_edge; /* it stands for itself alone */
} Rehearsed;

typedef struct {
    Sample *sample;
    const Gpu *gpu;
    const MachineCode *code;
    GArray *events, *blocks;
    uint32_t inner_count;
    double l1_bytes;
} Sampling;

static void add_work(Work *sum, const Work *more, double times)
{
    double *to = (double *)sum;
    const double *from = (const double *)more;
    for (size_t i = 0; more->executions > 0 && i < sizeof *sum / sizeof *to; i++)
        to[i] += from[i] * times;
}

static uint64_t nth_block(uint64_t n, uint64_t count)
{
    if (n < 2)
        return n ? count - 1 : 0;
    if (count <= FEWEST_BLOCKS)
        return n - 1;
    return 1 + sim_scattered_block(n - 2, count - 2);
}

static bool knows_enough(const Sampling *sampling)
{
    double sum = 0, squares = 0, n = sampling->inner_count;
    for (guint i = 2; i < sampling->blocks->len; i++) {
        double instructions = g_array_index(sampling->blocks, Rehearsed, i).instructions;
        sum += instructions;
        squares += instructions * instructions;
    }
    if (n > 0 && sampling->events->len >
                     ALLOWED_STEPS + REHEARSED_SHARE * sum / n * sampling->sample->blocks)
        return true;
    if (n >= ROUGH_MEAN_BLOCKS && sampling->events->len > MOST_STEPS)
        return true;
    bool is_steady = squares * n - sum * sum <= WANTED_ERROR * WANTED_ERROR * sum * sum * (n - 1);
    return sampling->blocks->len >= FEWEST_BLOCKS && sampling->events->len > CHEAP_STEPS &&
           is_steady;
}

static double share_of(const Sampling *sampling, const Rehearsed *block)
{
    double blocks = sampling->sample->blocks;
    return (block->is_edge ? 1 : (blocks - 2) / sampling->inner_count) / blocks;
}

static void rehearse_blocks(Sampling *sampling, Recorder *recorder, const SimLaunch *launch)
{
    Sample *sample = sampling->sample;
    uint32_t site_count = sampling->code->site_count;
    g_autofree Work *inner = g_new0(Work, site_count);
    uint64_t count = sim_dim_volume(launch->grid);
    for (uint64_t n = 0; n < MIN(count, MOST_BLOCKS) && !knows_enough(sampling); n++) {
        Rehearsed block = {.first_event = sampling->events->len, .is_edge = n < 2};
        const Work *work =
            recorder_rehearse(recorder, launch, nth_block(n, count), sampling->events);
        block.end_event = sampling->events->len;
        for (uint32_t i = 0; i < site_count; i++) {
            block.instructions += work[i].executions;
            add_work(block.is_edge ? &sample->work[i] : &inner[i], &work[i], 1);
        }
        sampling->inner_count += !block.is_edge;
        g_array_append_val(sampling->blocks, block);
    }
    for (uint32_t i = 0; sampling->inner_count && i < site_count; i++)
        add_work(&sample->work[i], &inner[i], (sample->blocks - 2) / sampling->inner_count);
    sample->steps = sampling->events->len;
}

/* ---- From work to cycles ---- */

/* L1 outlasts a block, so a small table is fetched once for each multiprocessor. Returns the share
 * of the misses that remains. */
static double share_l1_among_blocks(const Sampling *sampling, uint32_t site)
{
    Work *work = &sampling->sample->work[site];
    const Reach *reach = &sampling->sample->reaches[site];
    if (bypasses_l1(sampling->code->sites[site].site) || reach->space != PTX_GLOBAL ||
        reach->kind != SIM_LOAD || !(work->flow.sectors > 0))
        return 1;
    double extent = (double)(reach->high - reach->low);
    double once_each =
        ceil(extent / SECTOR_BYTES) * MIN(sampling->gpu->multiprocessors, sampling->sample->blocks);
    double fits = MIN(sampling->l1_bytes / extent, 1);
    double hits = fits == 1 ? 1 : fits * work->scattered_sectors / work->flow.sectors;
    double left = MIN(MAX(once_each * fits / work->flow.sectors, 1 - hits), 1);
    work->flow =
        (Flow){work->flow.lines * left, work->flow.bursts * left, work->flow.sectors * left};
    work->scattered_sectors *= left;
    return left;
}

static double l2_cycles(const Gpu *gpu, SimAccessKind kind, double lines, double sectors)
{
    return l2_nanoseconds(gpu, kind, lines, sectors) * gpu_cycles_per_ns(gpu);
}

static double hot_spot_cycles(const Sampling *sampling, const Recorder *recorder, uint32_t site)
{
    const GpuSpeeds *speeds = &sampling->gpu->speeds;
    const Machine *machine = &sampling->code->sites[site];
    const Work *work = &sampling->sample->work[site];
    const Reach *reach = &sampling->sample->reaches[site];
    if (reach->space != PTX_GLOBAL || reach->kind == SIM_LOAD || is_handed_out(machine))
        return 0;
    Crowding crowding = recorder_crowding(recorder, reach->kind);
    double extent = (double)(reach->high - reach->low);
    double slice = MAX(crowding.slice, 1 / ceil(extent / SLICE_BYTES));
    double sector = MAX(crowding.sector, 1 / ceil(extent / SECTOR_BYTES));
    if (reach->kind == SIM_STORE)
        return work->flow.sectors * slice * speeds->slice_cycles / 2;
    double size = work->bytes / work->lanes, words = size / BANK_BYTES;
    if (machine->retries) {
        /* Of the threads that want one word, one succeeds in each round trip; more get in its way.
         */
        double word = MAX(sector * size / MIN(extent, SECTOR_BYTES), size / extent);
        double turns = (work->lanes - work->lanes_in_line) * word;
        double rivals =
            MIN(turns, word * sampling->gpu->multiprocessors * sampling->gpu->threads_per_sm);
        return turns * (speeds->atomic_latency + rivals * SWAP_CYCLES_FOR_RIVAL);
    }
    return work->atomic_passes *
           MAX(slice * speeds->slice_cycles * (words > 1 ? WIDE_ATOMIC_COST : 1),
               sector * (machine->is_float ? speeds->float_atomic_cycles : speeds->atomic_cycles));
}

static void cost_site(const Sampling *sampling, const Recorder *recorder, uint32_t site)
{
    Sample *sample = sampling->sample;
    const Machine *machine = &sampling->code->sites[site];
    const Work *work = &sample->work[site];
    const Reach *reach = &sample->reaches[site];
    double *cycles = sample->cycles[site];
    bool is_merged_away = machine->merged_into && !machine->merged_bytes && !work->l1_cycles;
    for (Resource pipe = 0; pipe < SM_RESOURCES && !is_merged_away; pipe++)
        cycles[pipe] = machine->cycles[pipe] * work->executions;
    /* An operand can come straight from constant memory. */
    if (reach->space == PTX_CONST && is_uniform(machine))
        cycles[USE_ISSUE] /= 2;
    bool is_bulk = site_is_bulk_copy(machine->site), fills_l1 = reach->kind == SIM_LOAD && !is_bulk;
    cycles[USE_L1] +=
        work->l1_cycles + (fills_l1 ? work->flow.sectors * FILL_CYCLES_FOR_SECTOR : 0);
    cycles[USE_CONSTANT] = work->constant_cycles;
    double sectors = MAX(work->flow.sectors, work->atomic_passes);
    cycles[USE_L2_PORT] =
        work->flow.lines * PORT_CYCLES_FOR_LINE + sectors * PORT_CYCLES_FOR_SECTOR;
    /* A sector that is written only in part takes less. */
    double filled = reach->kind == SIM_STORE
                        ? CLAMP(work->bytes / SECTOR_BYTES, work->flow.lines, work->flow.sectors)
                        : work->flow.sectors;
    cycles[USE_L2] =
        l2_cycles(sampling->gpu, reach->kind, work->flow.lines, (work->flow.sectors + filled) / 2);
    if (is_bulk && reach->kind == SIM_LOAD)
        cycles[USE_L2] *= BULK_L2_SHARE;
    cycles[USE_HOT_SPOT] = work->flow.sectors > 0 ? hot_spot_cycles(sampling, recorder, site) : 0;
    sample->instructions += work->executions;
    sample->flops += machine->flops * work->lanes;
    sample->matrix_flops += machine->matrix_flops * work->executions;
    sample->matrix_cost += machine->matrix_cost * work->executions;
}

static void cost_spills(const Sampling *sampling, const PtxasUsage *usage)
{
    Sample *sample = sampling->sample;
    uint32_t hottest = 0;
    for (uint32_t i = 0; i < sampling->code->site_count; i++)
        if (sample->work[i].executions > sample->work[hottest].executions)
            hottest = i;
    double passes = SPILLS_IN_HOT_CODE * sample->work[hottest].executions +
                    (1 - SPILLS_IN_HOT_CODE) * sample->blocks * sample->warps;
    double stores = passes * usage->spill_store_bytes / BANK_BYTES;
    sample->spilled_words = stores + passes * usage->spill_load_bytes / BANK_BYTES;
    double *cycles = sample->cycles[hottest];
    cycles[USE_ISSUE] += sample->spilled_words / GPU_SM_PARTITIONS;
    cycles[USE_L1] += sample->spilled_words;
    cycles[USE_L2] +=
        l2_cycles(sampling->gpu, SIM_STORE, stores, stores * LINE_BYTES / SECTOR_BYTES);
}

/* ---- One block's time ---- */

static double dram_share(const Sample *sample, uint32_t site, bool is_cold)
{
    const Span *span = span_for(sample->spans, &sample->reaches[site]);
    if (!span || !(span->read > 0))
        return 0;
    return MIN(((is_cold && span->object ? span->first_read : 0) + span->moved_again) /
                   span->waited_for,
               1);
}

static void note_readings(Sample *sample, const PathSite *sites, uint32_t count)
{
    sample->readings = g_new0(SimReading, count);
    for (uint32_t i = 0; i < count; i++)
        for (int again = 0; again < 2; again++)
            sample->readings[i].cycles_after[again] =
                sites[i].readings[again] > 0 ? (uint32_t)MIN(round(sites[i].reading_cycles[again] /
                                                                   sites[i].readings[again]),
                                                             INT32_MAX)
                                             : REHEARSED_CYCLES_PER_READING;
}

static double time_blocks(const Sampling *sampling, const double *misses_left, uint32_t registers,
                          bool is_cold)
{
    Sample *sample = sampling->sample;
    const GpuSpeeds *speeds = &sampling->gpu->speeds;
    uint32_t count = sampling->code->site_count;
    g_autofree PathSite *sites = g_new0(PathSite, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!(sample->work[i].executions > 0))
            continue;
        for (Resource pipe = 0; pipe < SM_RESOURCES; pipe++)
            sites[i].busy[pipe] = (float)(sample->cycles[i][pipe] / sample->work[i].executions);
        /* A warp waits for the slowest of its sectors, and for lines that others have asked for. */
        double beyond_l2 = sqrt(dram_share(sample, i, is_cold));
        sites[i].miss_latency =
            (float)(speeds->l1_latency +
                    misses_left[i] * (speeds->l2_latency - speeds->l1_latency +
                                      beyond_l2 * (speeds->dram_latency - speeds->l2_latency)));
    }
    PathSetting setting = {sampling->code, sampling->gpu, sample->reaches,
                           sites,          sample->warps, registers};
    double mean = 0, longest = 0;
    for (guint i = 0; i < sampling->blocks->len; i++) {
        const Rehearsed *block = &g_array_index(sampling->blocks, Rehearsed, i);
        double share = share_of(sampling, block);
        double cycles =
            path_cycles(&setting, (const Event *)sampling->events->data + block->first_event,
                        block->end_event - block->first_event, share);
        mean += cycles * share;
        longest = MAX(longest, cycles);
    }
    if (is_cold)
        return mean;
    sample->longest_block = mean > 0 ? longest / mean : 1;
    for (uint32_t i = 0; i < count; i++)
        sample->cycles[i][USE_LATENCY] = sites[i].stalled;
    if (sampling->code->reads_clock)
        note_readings(sample, sites, count);
    return mean;
}

Sample *sample_new(Recorder *recorder, const Gpu *gpu, const MachineCode *code,
                   const SimLaunch *launch, const PtxasUsage *usage)
{
    uint32_t count = code->site_count;
    BlockNeeds needs = {(uint32_t)sim_dim_volume(launch->block),
                        launch->registers ? launch->registers : ASSUMED_REGISTERS,
                        sim_kernel_static_shared(launch->kernel) + launch->dynamic_shared};
    Sample *sample = g_new(Sample, 1);
    *sample = (Sample){.blocks = (double)sim_dim_volume(launch->grid),
                       .warps = (needs.threads + LANES - 1) / LANES,
                       .occupancy = gpu_occupancy(gpu, needs),
                       .work = g_new0(Work, count),
                       .reaches = g_new0(Reach, count),
                       .cycles = g_malloc0_n(count, sizeof *sample->cycles)};
    sample->resident = (uint32_t)CLAMP(ceil(sample->blocks / gpu->multiprocessors), 1,
                                       MAX(sample->occupancy.blocks, 1));
    double shared = (double)sample->resident * (double)(needs.shared + gpu->shared_reserved);
    Wave wave = {.blocks = MIN(sample->blocks, (double)sample->resident * gpu->multiprocessors)};
    wave.warps = wave.blocks * sample->warps;
    wave.columns = MIN(wave.blocks, launch->grid.x);
    wave.rows = ceil(wave.blocks / wave.columns);
    wave.count = sample->blocks / wave.blocks;

    g_autoptr(GArray) events = g_array_new(false, false, sizeof(Event));
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(Rehearsed));
    Sampling sampling = {
        sample,
        gpu,
        code,
        events,
        blocks,
        .l1_bytes = L1_SHARE_KEPT * MAX(gpu->speeds.l1_bytes - shared, gpu->speeds.l1_bytes / 16)};
    recorder_begin(recorder,
                   (RecorderSetting){code, gpu, sample->reaches, sampling.l1_bytes / LINE_BYTES,
                                     sample->resident * sample->warps, wave.warps});
    rehearse_blocks(&sampling, recorder, launch);

    g_autofree double *misses_left = g_new(double, count);
    for (uint32_t i = 0; i < count; i++) {
        misses_left[i] = share_l1_among_blocks(&sampling, i);
        cost_site(&sampling, recorder, i);
    }
    if (usage && usage->spill_store_bytes)
        cost_spills(&sampling, usage);
    sample->spans = spans_of(gpu, code, sample->work, sample->reaches, wave);
    sample->warm_cycles = time_blocks(&sampling, misses_left, needs.registers, false);
    sample->cold_cycles = time_blocks(&sampling, misses_left, needs.registers, true);
    for (uint32_t i = 0; i < count; i++) {
        const Span *span = span_for(sample->spans, &sample->reaches[i]);
        if (span && sample->work[i].flow.sectors > 0)
            sample->cycles[i][USE_DRAM] = (span->first_read + span->written + span->moved_again) *
                                          sample->work[i].flow.sectors * SECTOR_BYTES /
                                          (span->read + span->sent);
        for (Resource resource = 0; resource < RESOURCES; resource++)
            sample->total[resource] += sample->cycles[i][resource];
    }
    return sample;
}

void sample_free(Sample *sample)
{
    if (!sample)
        return;
    g_free(sample->work);
    g_free(sample->reaches);
    g_free(sample->cycles);
    g_free(sample->readings);
    g_array_unref(sample->spans);
    g_free(sample);
}
