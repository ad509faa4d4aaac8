#include "clock/model.h"

#include "clock/estimate.h"
#include "observers/cost.h"
#include "sim/rehearsal/rehearsal.h"

#include <string.h>

/* A launch that repeats an earlier one reuses its sample. Otherwise a kernel gets this many samples
 * for nothing, and after that as many as its work pays for. */
enum { FREE_SAMPLES = 64, FIRST_CREDIT = 200000, CREDIT_FOR_A_LAUNCH = 2 };

typedef struct {
    SimDim grid, block;
    uint64_t dynamic_shared;
} Shape;

typedef struct {
    Shape shape;
    void *params;
    Sample *sample;
    Circumstances circumstances; /* of the last estimate */
    Estimate estimate;
    double uncharged_ns; /* not yet shared among the sites */
} Memo;

typedef struct {
    KernelTime time;
    MachineCode *code;
    const PtxasUsage *usage;
    size_t param_bytes;
    GQueue memos; /* the latest first */
    uint32_t samples;
    double credit; /* in steps */
    SimReading *readings;
    double *largest_charge; /* by site */
} KernelModel;

struct Model {
    ModelOptions options;
    Recorder *recorder;
    GHashTable *kernels; /* SimKernel -> KernelModel */
    GPtrArray *launched; /* of SimKernel */
    L2Contents l2[MAX_GPUS];
    double total_ns;
};

/* ---- Sharing a launch's time among its instructions ---- */

static void describe_site(SiteTime *site, const Work *work, const Reach *reach)
{
    double cycles = work->l1_cycles + work->constant_cycles;
    site->executions = work->executions;
    site->lanes = work->lanes / work->executions;
    site->wasted = cycles > 0 ? work->wasted_cycles / cycles : 0;
    site->sector_use =
        work->sectors_asked > 0 ? MIN(work->bytes / SECTOR_BYTES / work->sectors_asked, 1) : 1;
    site->lanes_in_line = work->lanes > 0 ? work->lanes_in_line / work->lanes : 0;
    site->space = reach->object ? reach->space : PTX_GENERIC;
    site->kind = reach->kind;
}

/* The resources that are nearest to being the limit take most of the blame. */
static void charge_sites(KernelModel *kernel, Memo *memo)
{
    const Sample *sample = memo->sample;
    double blame[RESOURCES] = {0}, sum = 0;
    for (Resource resource = 0; resource < RESOURCES; resource++)
        if (sample->total[resource] > 0)
            sum += blame[resource] = pow(memo->estimate.alone_ns[resource], 3);
    for (uint32_t i = 0; sum > 0 && i < kernel->time.site_count; i++) {
        SiteTime *site = &kernel->time.sites[i];
        for (Resource resource = 0; resource < RESOURCES; resource++) {
            if (!(sample->cycles[i][resource] > 0))
                continue;
            double ns = memo->uncharged_ns * blame[resource] / sum * sample->cycles[i][resource] /
                        sample->total[resource];
            site->ns += ns;
            if (ns > kernel->largest_charge[i]) {
                kernel->largest_charge[i] = ns;
                site->cause = resource;
                describe_site(site, &sample->work[i], &sample->reaches[i]);
            }
        }
    }
    memo->uncharged_ns = 0;
}

static void add_launch(KernelModel *kernel, Memo *memo, const SimLaunch *launch)
{
    KernelTime *time = &kernel->time;
    const Sample *sample = memo->sample;
    double scale = memo->circumstances.blocks / sample->blocks;
    memo->uncharged_ns += memo->estimate.ns;
    time->launches++;
    time->all_threads += sim_dim_volume(launch->grid) * sim_dim_volume(launch->block);
    time->ns += memo->estimate.ns;
    for (Resource resource = 0; resource < RESOURCES; resource++)
        time->alone_ns[resource] += memo->estimate.alone_ns[resource];
    time->flops += sample->flops * scale;
    time->matrix_flops += sample->matrix_flops * scale;
    time->matrix_cost += sample->matrix_cost * scale;
    time->spilled_words += sample->spilled_words * scale;
    time->dram_bytes += memo->circumstances.dram_bytes;
    if (memo->estimate.ns > time->longest_ns) {
        time->longest_ns = memo->estimate.ns;
        time->blocks = memo->circumstances.blocks;
        time->threads = (uint32_t)sim_dim_volume(launch->block);
        time->resident_blocks = sample->resident;
        time->occupancy = sample->occupancy;
    }
}

const GPtrArray *model_kernels(const Model *model)
{
    return model->launched;
}

const KernelTime *model_kernel_time(Model *model, const SimKernel *wanted)
{
    KernelModel *kernel = g_hash_table_lookup(model->kernels, wanted);
    for (const GList *link = kernel ? kernel->memos.head : NULL; link; link = link->next)
        charge_sites(kernel, link->data);
    return kernel ? &kernel->time : NULL;
}

/* ---- Samples ---- */

static void memo_free(void *data)
{
    Memo *memo = data;
    sample_free(memo->sample);
    g_free(memo->params);
    g_free(memo);
}

static void kernel_model_free(void *data)
{
    KernelModel *kernel = data;
    g_queue_clear_full(&kernel->memos, memo_free);
    machine_code_free(kernel->code);
    g_free(kernel->time.sites);
    g_free(kernel->largest_charge);
    g_free(kernel->readings);
    g_free(kernel);
}

static KernelModel *kernel_model(Model *model, SimKernel *wanted)
{
    KernelModel *kernel = g_hash_table_lookup(model->kernels, wanted);
    if (kernel)
        return kernel;
    const PtxFunction *function = sim_kernel_function(wanted);
    GHashTable *usages = model->options.ptxas_usage;
    MachineCode *code = machine_code_new(sim_understudy(wanted), model->options.gpu);
    kernel = g_new(KernelModel, 1);
    *kernel = (KernelModel){
        .time = {.kernel = wanted,
                 .sites = g_new0(SiteTime, code->site_count),
                 .site_count = code->site_count},
        .code = code,
        .usage = usages ? g_hash_table_lookup(usages, function->name) : NULL,
        .param_bytes = sim_kernel_param_offset(wanted, function->param_count),
        .credit = FIRST_CREDIT,
        .readings = code->reads_clock ? g_new0(SimReading, code->site_count) : NULL,
        .largest_charge = g_new0(double, code->site_count),
    };
    g_hash_table_insert(model->kernels, wanted, kernel);
    g_ptr_array_add(model->launched, wanted);
    return kernel;
}

typedef enum { UNLIKE, SAME_BLOCK, SAME_GRID, SAME_LAUNCH } Likeness;

static Likeness likeness(const KernelModel *kernel, const Memo *memo, const SimLaunch *launch)
{
    if (memcmp(&memo->shape.block, &launch->block, sizeof(SimDim)) != 0 ||
        memo->shape.dynamic_shared != launch->dynamic_shared)
        return UNLIKE;
    if (memcmp(&memo->shape.grid, &launch->grid, sizeof(SimDim)) != 0)
        return SAME_BLOCK;
    return kernel->param_bytes && memcmp(memo->params, launch->params, kernel->param_bytes) != 0
               ? SAME_GRID
               : SAME_LAUNCH;
}

static void forget(KernelModel *kernel, GList *link)
{
    charge_sites(kernel, link->data);
    memo_free(link->data);
    g_queue_delete_link(&kernel->memos, link);
}

static Memo *take_sample(Model *model, KernelModel *kernel, const SimLaunch *launch)
{
    if (!model->recorder)
        model->recorder = recorder_new();
    Memo *memo = g_new(Memo, 1);
    *memo = (Memo){
        .shape = {launch->grid, launch->block, launch->dynamic_shared},
        .params = g_memdup2(launch->params, kernel->param_bytes),
        .sample =
            sample_new(model->recorder, model->options.gpu, kernel->code, launch, kernel->usage),
    };
    g_queue_push_head(&kernel->memos, memo);
    if (kernel->memos.length > FREE_SAMPLES)
        forget(kernel, kernel->memos.tail);
    return memo;
}

static Memo *memo_for(Model *model, KernelModel *kernel, const SimLaunch *launch)
{
    GList *best = NULL;
    Likeness most = UNLIKE;
    for (GList *link = kernel->memos.head; link && most != SAME_LAUNCH; link = link->next) {
        Likeness like = likeness(kernel, link->data, launch);
        best = like > most ? link : best;
        most = MAX(most, like);
    }
    if (!best || (most != SAME_LAUNCH && kernel->samples < FREE_SAMPLES)) {
        kernel->samples++;
        return take_sample(model, kernel, launch);
    }
    Memo *memo = best->data;
    const Sample *sample = memo->sample;
    kernel->credit += CREDIT_FOR_A_LAUNCH + REHEARSED_SHARE * sample->instructions /
                                                sample->blocks *
                                                (double)sim_dim_volume(launch->grid);
    if ((most == SAME_LAUNCH && !kernel->code->depends_on_data) ||
        kernel->credit < (double)sample->steps)
        return memo;
    if (most == SAME_LAUNCH)
        forget(kernel, best);
    memo = take_sample(model, kernel, launch);
    kernel->credit -= (double)memo->sample->steps;
    return memo;
}

/* ---- Launches ---- */

static Circumstances circumstances_of(Model *model, const Sample *sample, const SimLaunch *launch)
{
    const ModelOptions *options = &model->options;
    const GpuSpeeds *speeds = &options->gpu->speeds;
    const Span *spans = (const Span *)sample->spans->data;
    Circumstances now = {.blocks = (double)sim_dim_volume(launch->grid)};
    now.dram_bytes =
        l2_use(&model->l2[launch->gpu], options->gpu, spans, sample->spans->len, &now.cold);
    double read = 0, sent = 0, moved = 0, scale = now.blocks / sample->blocks;
    for (const Span *span = spans; options->residence && span < spans + sample->spans->len;
         span++) {
        Residence residence =
            span->object ? options->residence(span->object, options->data) : LIVES_ON_GPU;
        read += residence == LIVES_ON_HOST ? span->read : 0;
        sent += residence == LIVES_ON_HOST ? span->sent : 0;
        moved += residence == MOVES_TO_GPU ? (double)(span->high - span->low) : 0;
    }
    now.dram_bytes *= scale;
    now.pcie_ns = scale * (MAX(MAX(read, sent) / speeds->pinned_gbps,
                               (read + sent) / speeds->both_ways_gbps) +
                           moved / speeds->migration_gbps);
    return now;
}

static SimClocks clocks_of(const Gpu *gpu, KernelModel *kernel, const Memo *memo, uint64_t start_ns)
{
    const Sample *sample = memo->sample;
    /* A warp is slower among other blocks than alone. */
    double slowdown = sample->resident > 1 || memo->circumstances.cold > 0
                          ? MAX(memo->estimate.block_cycles / sample->warm_cycles, 1)
                          : 1;
    for (uint32_t i = 0; i < kernel->code->site_count; i++)
        for (int again = 0; again < 2; again++)
            kernel->readings[i].cycles_after[again] =
                (uint32_t)CLAMP(sample->readings[i].cycles_after[again] * slowdown, 1, INT32_MAX);
    double first_ns = (double)start_ns + gpu->speeds.kernel_ns / 2;
    return (SimClocks){.first_cycle = (uint64_t)(first_ns * gpu_cycles_per_ns(gpu)),
                       .cycles_in_wave = (uint64_t)memo->estimate.wave_cycles,
                       .blocks_in_wave = sample->resident * gpu->multiprocessors,
                       .site_count = kernel->code->site_count,
                       .readings = kernel->readings};
}

Duration model_launch(Model *model, SimLaunch *launch, uint64_t start_ns)
{
    KernelModel *kernel = kernel_model(model, launch->kernel);
    Memo *memo = memo_for(model, kernel, launch);
    Circumstances now = circumstances_of(model, memo->sample, launch);
    const Circumstances *then = &memo->circumstances;
    if (now.blocks != then->blocks || now.dram_bytes != then->dram_bytes ||
        now.cold != then->cold || now.pcie_ns != then->pcie_ns) {
        memo->circumstances = now;
        memo->estimate = estimate_launch(model->options.gpu, memo->sample, now);
    }
    add_launch(kernel, memo, launch);
    if (kernel->readings)
        launch->clocks = clocks_of(model->options.gpu, kernel, memo, start_ns);
    model->total_ns += memo->estimate.ns;
    return (Duration){memo->estimate.ns, memo->estimate.busy_ns, ENGINE_KERNELS};
}

/* ---- Copies ---- */

static Span span_of_side(CopySide side, uint64_t bytes, bool is_written)
{
    double size = side.kind == SIDE_GPU ? (double)bytes : 0;
    return (Span){side.object,
                  side.offset,
                  side.offset + bytes,
                  .footprint = size,
                  .first_read = is_written ? 0 : size,
                  .written = is_written ? size : 0};
}

Duration model_transfer(Model *model, CopySide to, CopySide from, uint64_t bytes)
{
    const Gpu *gpu = model->options.gpu;
    const GpuSpeeds *speeds = &gpu->speeds;
    Span spans[2] = {0};
    uint32_t count = 0;
    if (from.kind == SIDE_GPU && bytes)
        spans[count++] = span_of_side(from, bytes, false);
    if (to.kind == SIDE_GPU && bytes)
        spans[count++] = span_of_side(to, bytes, true);
    L2Contents *l2 = &model->l2[count && spans->object ? spans->object->gpu : 0];
    double cold, dram_ns = l2_use(l2, gpu, spans, count, &cold) / speeds->dram_gbps;

    bool is_pageable = to.kind == SIDE_PAGEABLE || from.kind == SIDE_PAGEABLE;
    Duration duration;
    if (to.kind == SIDE_GPU && (from.kind == SIDE_GPU || from.kind == SIDE_NONE)) {
        double lines = (double)bytes / LINE_BYTES, sectors = (double)bytes / SECTOR_BYTES;
        double l2_ns = l2_nanoseconds(gpu, SIM_STORE, lines, sectors) +
                       (from.kind ? l2_nanoseconds(gpu, SIM_LOAD, lines, sectors) : 0);
        duration = (Duration){.busy_ns = MAX(l2_ns, dram_ns), .engine = ENGINE_KERNELS};
    } else {
        duration = (Duration){
            .busy_ns = (double)bytes / (is_pageable ? speeds->pageable_gbps : speeds->pinned_gbps),
            .engine = to.kind == SIDE_GPU ? ENGINE_UPLOADS : ENGINE_DOWNLOADS};
    }
    /* Pageable memory goes through a buffer of the driver's, which has to be waited for. */
    duration.ns = duration.busy_ns + speeds->kernel_ns + (is_pageable ? speeds->wake_ns : 0);
    model->total_ns += duration.ns;
    return duration;
}

/* What a multiprocessor does in a cycle of a large product in cuBLAS. */
static double routine_flops(const GpuSpeeds *speeds, MathKind math)
{
    const double of_plain_peak = 0.77, of_tensor_peak = 0.68;
    double halves = of_tensor_peak * speeds->tensor_flops;
    /* GPUs with many lanes for doubles have tensor cores for them, which are twice as fast. */
    double doubles = speeds->fp64_lanes * (speeds->fp64_lanes >= GPU_WARP_SIZE ? 2 : 1);
    const double rates[] = {[MATH_FLOAT] = of_plain_peak * 2 * speeds->fp32_lanes,
                            [MATH_DOUBLE] = of_plain_peak * 2 * doubles,
                            [MATH_TF32] = halves / 2,
                            [MATH_HALF] = halves,
                            [MATH_INT8] = halves * 2};
    return rates[math];
}

Duration model_routine(Model *model, const Routine *routine)
{
    const Gpu *gpu = model->options.gpu;
    const GpuSpeeds *speeds = &gpu->speeds;
    g_autofree Span *spans = g_new(Span, routine->array_count);
    double l2_ns = 0, cold;
    for (uint32_t i = 0; i < routine->array_count; i++) {
        const RoutineArray *array = &routine->arrays[i];
        double lines = (double)array->bytes / LINE_BYTES;
        double sectors = (double)array->bytes / SECTOR_BYTES;
        spans[i] = span_of_side((CopySide){SIDE_GPU, array->object, array->offset}, array->bytes,
                                array->is_written);
        spans[i].first_read = array->is_read ? (double)array->bytes : 0;
        l2_ns += (array->is_read ? l2_nanoseconds(gpu, SIM_LOAD, lines, sectors) : 0) +
                 (array->is_written ? l2_nanoseconds(gpu, SIM_STORE, lines, sectors) : 0);
    }
    double dram_ns = l2_use(&model->l2[routine->gpu], gpu, spans, routine->array_count, &cold) /
                     speeds->dram_gbps;
    double math_ns = routine->flops / routine_flops(speeds, routine->math) / gpu->multiprocessors /
                     gpu_cycles_per_ns(gpu);
    Duration duration = {.busy_ns = MAX(MAX(l2_ns, dram_ns), math_ns), .engine = ENGINE_KERNELS};
    duration.ns = duration.busy_ns + 2 * speeds->kernel_ns;
    model->total_ns += duration.ns;
    return duration;
}

/* ---- The model ---- */

Model *model_new(ModelOptions options)
{
    Model *model = g_new0(Model, 1);
    model->options = options;
    model->kernels = g_hash_table_new_full(NULL, NULL, NULL, kernel_model_free);
    model->launched = g_ptr_array_new();
    return model;
}

void model_free(Model *model)
{
    g_hash_table_unref(model->kernels);
    g_ptr_array_unref(model->launched);
    g_clear_pointer(&model->recorder, recorder_free);
    g_free(model);
}

const Gpu *model_gpu(const Model *model)
{
    return model->options.gpu;
}

void model_reset(Model *model)
{
    g_hash_table_remove_all(model->kernels);
    g_ptr_array_set_size(model->launched, 0);
    memset(model->l2, 0, sizeof model->l2);
    model->total_ns = 0;
}

double model_total_ns(const Model *model)
{
    return model->total_ns;
}
