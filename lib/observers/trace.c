/* The observer behind `warpschool trace`. It only records; lib/inspect puts that into words. */
#include "observers/trace.h"

#include "observers/kept_launch.h"

enum { MAX_LAUNCHES = 10000, MAX_OPERANDS = 64 };

struct Tracer {
    SimObserver observer;
    TraceOptions options;
    GArray *launches;
    TraceLaunch *running; /* NULL unless the thread is part of the running launch */
    uint32_t launch_count;
    uint64_t kept;
    TraceStep next; /* what is known of the thread's next step */
};

static void clear_launch(gpointer data)
{
    TraceLaunch *record = data;
    launch_clear(&record->launch);
    g_array_unref(record->steps);
}

static bool locate(TraceIndex index, SimDim extent, uint64_t *number)
{
    SimDim at = index.at;
    *number = at.x + extent.x * (at.y + (uint64_t)extent.y * at.z);
    if (index.is_flat)
        return *number < (uint64_t)extent.x * extent.y * extent.z;
    return at.x < extent.x && at.y < extent.y && at.z < extent.z;
}

static bool is_chosen(const Tracer *tracer, const SimLaunch *launch)
{
    const TraceOptions *options = &tracer->options;
    const char *name = sim_kernel_function(launch->kernel)->source_name;
    return (!options->launch || options->launch == tracer->launch_count) &&
           (!options->kernel || strstr(name, options->kernel));
}

static void launch_resumed(SimObserver *self, const SimLaunch *launch)
{
    Tracer *tracer = (Tracer *)self;
    tracer->running = NULL;
    tracer->next = (TraceStep){0};
    for (guint i = 0; i < tracer->launches->len; i++) {
        TraceLaunch *record = &g_array_index(tracer->launches, TraceLaunch, i);
        if (record->launch.id == launch->id && record->has_thread)
            tracer->running = record;
    }
}

static void launch_began(SimObserver *self, const SimLaunch *launch)
{
    Tracer *tracer = (Tracer *)self;
    tracer->launch_count++;
    tracer->running = NULL;
    tracer->next = (TraceStep){0};
    if (!is_chosen(tracer, launch) || tracer->launches->len == MAX_LAUNCHES)
        return;
    TraceLaunch record = {.launch = launch_keep(launch),
                          .number = tracer->launch_count,
                          .steps = g_array_new(false, false, sizeof(TraceStep))};
    uint64_t thread = 0;
    record.has_thread = locate(tracer->options.block, launch->grid, &record.block) &&
                        locate(tracer->options.thread, launch->block, &thread);
    record.thread = (uint32_t)thread;
    g_array_append_val(tracer->launches, record);
    if (record.has_thread)
        tracer->running = &g_array_index(tracer->launches, TraceLaunch, tracer->launches->len - 1);
}

/* The thread's bit, if this is its warp; else 0. */
static LaneMask own_lane(const Tracer *tracer, const SimWarp *warp)
{
    const TraceLaunch *running = tracer->running;
    if (!running || warp->index != running->thread / LANES || warp->block->number != running->block)
        return 0;
    return 1U << running->thread % LANES;
}

static void accessed(SimObserver *self, const SimAccess *access)
{
    Tracer *tracer = (Tracer *)self;
    if (!(own_lane(tracer, access->warp) & access->lanes))
        return;
    uint32_t lane = tracer->running->thread % LANES;
    TraceAccess *record = &tracer->next.access;
    *record =
        (TraceAccess){*access->object, access->kind, access->offsets[lane], access->size, {0}};
    record->object.name = g_intern_string(access->object->name);
    if (access->kind == SIM_STORE && access->stored)
        memcpy(record->stored, access->stored + (size_t)lane * access->size,
               MIN(access->size, sizeof record->stored));
}

static void record_values(TraceStep *record, const SimStep *step, uint32_t lane)
{
    SimValue values[MAX_OPERANDS];
    uint32_t count = sim_step_values(step, lane, values, MAX_OPERANDS);
    for (uint32_t i = 0; i < count; i++) {
        if (!values[i].is_result)
            record->reads_undefined |= values[i].is_undefined;
        else if (record->result_count < TRACE_MAX_VALUES)
            record->results[record->result_count++] = values[i];
    }
}

/* A function's first instructions have no line. */
static bool is_in_a_header(const SimSite *site)
{
    const PtxInstruction *end = site->function->instructions + site->function->instruction_count;
    for (const PtxInstruction *next = site->instruction; next < end; next++)
        if (next->location)
            return next->location->in_library;
    return !site->function->is_kernel;
}

/* Unoptimised, the toolkit's functions are mostly traffic among their own variables. */
static bool is_internal(const Tracer *tracer, const SimSite *site)
{
    return sim_kernel_ptx(tracer->running->launch.kernel)->is_debug && is_in_a_header(site);
}

static bool is_shown(const Tracer *tracer, const SimSite *site)
{
    const TraceAccess *access = &tracer->next.access;
    if (!is_internal(tracer, site))
        return true;
    if (access->object.size)
        return access->object.space != PTX_LOCAL;
    return site->kind == SITE_BARRIER || site->kind == SITE_EXCHANGE || site->kind == SITE_FENCE ||
           site->kind == SITE_MATRIX;
}

static void step(SimObserver *self, const SimStep *step)
{
    Tracer *tracer = (Tracer *)self;
    LaneMask own = own_lane(tracer, step->warp);
    if (!own)
        return;
    TraceStep *record = &tracer->next;
    if (!(own & step->lanes)) {
        record->waited++;
    } else if (!is_shown(tracer, step->site)) {
        record->access = (TraceAccess){0};
    } else if (tracer->kept == tracer->options.limit) {
        tracer->running->dropped++;
    } else {
        record->site = step->site;
        record->lanes = step->lanes;
        record->enabled = step->enabled;
        if (own & step->enabled && !is_internal(tracer, step->site))
            record_values(record, step, tracer->running->thread % LANES);
        g_array_append_val(tracer->running->steps, *record);
        tracer->kept++;
        *record = (TraceStep){0};
    }
}

Tracer *tracer_new(const TraceOptions *options)
{
    Tracer *tracer = g_new0(Tracer, 1);
    tracer->observer =
        (SimObserver){.spaces = 1 << PTX_GLOBAL | 1 << PTX_SHARED | 1 << PTX_CONST | 1 << PTX_LOCAL,
                      .launch_began = launch_began,
                      .launch_resumed = launch_resumed,
                      .access = accessed,
                      .step = step};
    tracer->options = *options;
    tracer->launches = g_array_new(false, false, sizeof(TraceLaunch));
    g_array_set_clear_func(tracer->launches, clear_launch);
    return tracer;
}

void tracer_free(Tracer *tracer)
{
    g_array_unref(tracer->launches);
    g_free(tracer);
}

SimObserver *tracer_observer(Tracer *tracer)
{
    return &tracer->observer;
}

const GArray *tracer_launches(const Tracer *tracer)
{
    return tracer->launches;
}

uint32_t tracer_launch_count(const Tracer *tracer)
{
    return tracer->launch_count;
}
