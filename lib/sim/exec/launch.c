/* One launch, from its parameters to its outcome. */
#include "sim/exec/warp.h"

#include <string.h>

enum { MAX_PARAM_BYTES = 32 * 1024, GRID_WORKSPACE_BYTES = 64 };

/* Memory that the driver keeps, outside the program's limit. */
static Object *driver_object(Sim *sim, size_t size, PtxSpace space, const char *name)
{
    Object *object = (Object *)sim_allocate(sim, size, g_malloc0(size), name);
    object->base.space = space;
    object->is_variable = true;
    return object;
}

void driver_objects_new(Sim *sim)
{
    sim->params = driver_object(sim, MAX_PARAM_BYTES, PTX_PARAM, "the kernel's parameters");
    sim->grid_workspace =
        driver_object(sim, GRID_WORKSPACE_BYTES, PTX_GLOBAL, "the grid's barrier");
}

void driver_objects_free(Sim *sim)
{
    g_free(sim->params->base.bytes);
    g_free(sim->grid_workspace->base.bytes);
}

static void pass_params(Sim *sim, const SimLaunch *launch, const Program *program)
{
    size_t size = sim_kernel_param_offset(launch->kernel, launch->kernel->function->param_count);
    size = MIN(size, MAX_PARAM_BYTES);
    sim->params->base.size = size;
    if (size)
        memcpy(sim->params->base.bytes, launch->params, size);
    const uint64_t *words = (const uint64_t *)sim->params->base.bytes;
    for (size_t slot = 0; slot < size / sizeof *words; slot++) {
        Object *object = memory_object_near(&sim->memory, words[slot]);
        if (object && program->written_params >> slot % PARAM_SLOTS & 1)
            object->writable_in = sim->launch_count;
    }
}

static void adopt_launch_line(Program *program, SourceLine line)
{
    if (source_line_equal(program->library_line, line))
        return;
    program->library_line = line;
    for (guint i = 0; i < program->sites->len; i++) {
        SimSite *site = program->sites->pdata[i];
        if (site->flags & SITE_LIBRARY)
            site->line = line;
    }
}

SimOutcome sim_launch(Sim *sim, const SimLaunch *launch)
{
    kernel_program(launch->kernel);
    Program *program = launch->kernel->program;
    sim->launch_count++;
    memory_settle(&sim->memory);
    pass_params(sim, launch, program);
    adopt_launch_line(program, launch->at);
    ((SimObject *)program->shared->pdata[DYNAMIC_SHARED_SLOT])->size = launch->dynamic_shared;
    memset(sim->grid_workspace->base.bytes, 0, GRID_WORKSPACE_BYTES);

    Worker *worker = sim->worker;
    NOTIFY(&sim->observers, launch_began, launch);
    worker_begin(worker, launch, &sim->observers);
    uint64_t block_count = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    if (!parallel_run(worker, block_count))
        grid_run(worker, 0, block_count);
    NOTIFY(&sim->observers, launch_ended, launch);

    sim->budget_used += worker->executed;
    if (sim->options.cpu_seconds > 0)
        sim->cpu_used += thread_cpu_seconds() - worker->started;
    return worker->outcome;
}
