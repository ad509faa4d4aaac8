#include "sim/checks/checks.h"
#include "sim/exec/runtime_calls.h"
#include "sim/exec/warp.h"
#include "sim/module.h"

enum { DEFAULT_HEAP_BYTES = 8 * 1024 * 1024, DEFAULT_STACK_BYTES = 1024 };

static Engine chosen_engine(void)
{
    const char *name = g_getenv("WARPSCHOOL_ENGINE");
    return g_strcmp0(name, "plain") == 0   ? ENGINE_PLAIN
           : g_strcmp0(name, "eager") == 0 ? ENGINE_EAGER
                                           : ENGINE_USUAL;
}

Sim *sim_new(const SimOptions *options)
{
    Sim *sim = g_new0(Sim, 1);
    sim->options = *options;
    sim->options.gpu = options->gpu ? options->gpu : GPU_DEFAULT;
    sim->tracks_undefined = options->checks || options->tag;
    sim->level = vector_level();
    sim->engine = chosen_engine();
    memory_init(&sim->memory);
    sim->findings = findings_new();
    sim->modules = g_ptr_array_new_with_free_func((GDestroyNotify)module_free);
    sim->worker = worker_new(sim);
    sim->runs = g_ptr_array_new();
    for (uint32_t gpu = 0; gpu < MAX_GPUS; gpu++)
        sim_reset_limits(sim, gpu);
    driver_objects_new(sim);
    return sim;
}

void sim_destroy(Sim *sim)
{
    if (!sim)
        return;
    while (sim->runs->len)
        run_free(sim->runs->pdata[0]);
    g_ptr_array_unref(sim->runs);
    worker_free(sim->worker);
    g_ptr_array_unref(sim->modules);
    findings_free(sim->findings);
    driver_objects_free(sim);
    runtime_calls_free(sim->runtime_calls);
    memory_clear(&sim->memory);
    g_free(sim);
}

Findings *sim_findings(Sim *sim)
{
    return sim->findings;
}

const Gpu *sim_gpu(const Sim *sim)
{
    return sim->options.gpu;
}

void sim_observe(Sim *sim, SimObserver *observer)
{
    g_assert(sim->observers.count < MAX_OBSERVERS - CHECKER_COUNT);
    sim->observers.items[sim->observers.count++] = observer;
}

void sim_set_instruction_budget(Sim *sim, uint64_t budget)
{
    sim->options.instruction_budget = budget;
}

uint64_t sim_budget_used(const Sim *sim)
{
    return sim->budget_used;
}

uint64_t sim_changes(const Sim *sim)
{
    return sim->changes;
}

void sim_reset_limits(Sim *sim, uint32_t gpu)
{
    Limits *limits = &sim->limits[gpu];
    limits->heap = DEFAULT_HEAP_BYTES;
    limits->stack = DEFAULT_STACK_BYTES;
    limits->heap_is_fixed = false;
}

bool sim_set_heap_limit(Sim *sim, uint32_t gpu, size_t bytes)
{
    Limits *limits = &sim->limits[gpu];
    if (!limits->heap_is_fixed)
        limits->heap = bytes;
    return limits->heap == bytes;
}

void sim_set_stack_limit(Sim *sim, uint32_t gpu, size_t bytes)
{
    sim->limits[gpu].stack = MIN(bytes, LOCAL_MAX_BYTES);
}

void sim_set_schedule(Sim *sim, SimSchedule schedule)
{
    sim->schedule = schedule;
}

SimProgress sim_progress(const Sim *sim)
{
    return sim->progress;
}
