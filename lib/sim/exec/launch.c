/* One launch, from its parameters to its outcome. */
#include "sim/bet/bet.h"
#include "sim/checks/checks.h"
#include "sim/dry_run/dry_run.h"
#include "sim/exec/warp.h"
#include "sim/native/native.h"

#include <string.h>

enum { MAX_PARAM_BYTES = 32 * 1024, WORKSPACE_BYTES = 64 };

/* Memory that the driver keeps, outside the program's limit. */
static Object *driver_object(Sim *sim, size_t size, void *bytes, PtxSpace space, const char *name)
{
    Object *object = (Object *)sim_allocate(sim, size, bytes, name);
    object->base.space = space;
    object->is_variable = true;
    return object;
}

void driver_objects_new(Sim *sim)
{
    static uint8_t no_params[MAX_PARAM_BYTES];
    sim->params =
        driver_object(sim, MAX_PARAM_BYTES, no_params, PTX_PARAM, "the kernel's parameters");
    sim->spare_workspaces = g_ptr_array_new();
}

void driver_objects_free(Sim *sim)
{
    for (guint i = 0; i < sim->spare_workspaces->len; i++)
        g_free(((SimObject *)sim->spare_workspaces->pdata[i])->bytes);
    g_ptr_array_unref(sim->spare_workspaces);
}

Object *take_workspace(Sim *sim)
{
    GPtrArray *spare = sim->spare_workspaces;
    Object *workspace = spare->len ? g_ptr_array_steal_index(spare, spare->len - 1)
                                   : driver_object(sim, WORKSPACE_BYTES, g_malloc(WORKSPACE_BYTES),
                                                   PTX_GLOBAL, "the grid's barrier");
    workspace->base.is_grid_barrier = true;
    memset(workspace->base.bytes, 0, WORKSPACE_BYTES);
    return workspace;
}

/* Observers may keep an object for as long as the Sim lives, so there is one for each size. */
static Object *dynamic_array(SimKernel *kernel, size_t size)
{
    if (!kernel->dynamic_arrays)
        kernel->dynamic_arrays = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Object *array = g_hash_table_lookup(kernel->dynamic_arrays, GSIZE_TO_POINTER(size));
    if (!array) {
        array =
            g_memdup2(kernel_program(kernel)->shared->pdata[DYNAMIC_SHARED_SLOT], sizeof *array);
        array->base.size = size;
        g_hash_table_insert(kernel->dynamic_arrays, GSIZE_TO_POINTER(size), array);
    }
    return array;
}

static size_t param_bytes(const SimKernel *kernel)
{
    return MIN(sim_kernel_param_offset(kernel, kernel->function->param_count), MAX_PARAM_BYTES);
}

static void mark_reachable_objects(const SimRun *run, const Program *program)
{
    const uint64_t *words = run->launch.params;
    size_t count = param_bytes(run->launch.kernel) / sizeof *words;
    for (size_t slot = 0; slot < count; slot++) {
        Object *object = memory_object_near(&run->sim->memory, words[slot]);
        object = object ? object : memory_mirror_near(&run->sim->memory, words[slot]);
        if (object && program->written_params >> slot % PARAM_SLOTS & 1)
            object->writable_in = run->launch.id;
        if (object && program->read_params >> slot % PARAM_SLOTS & 1)
            object->readable_in = run->launch.id;
    }
}

static void adopt_launch_line(SimKernel *kernel, SourceLine line)
{
    if (source_line_equal(kernel->library_line, line))
        return;
    kernel->library_line = line;
    for (guint i = 0; i < kernel->program->sites->len; i++) {
        SimSite *site = kernel->program->sites->pdata[i];
        if (site->flags & SITE_LIBRARY)
            site->line = line;
    }
}

/* What a GPU does when it changes from one launch to another. */
static void switch_to(SimRun *run)
{
    Object *params = run->sim->params;
    params->base.size = param_bytes(run->launch.kernel);
    params->base.bytes = params->region.bytes = (uint8_t *)run->launch.params;
    adopt_launch_line(run->launch.kernel, run->launch.at);
    run->sim->last_to_run = run->launch.id;
}

/* A block that is chosen brings its whole cluster. */
static void sample_clusters(const SimLaunch *launch, GArray *sample)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    for (guint i = 0; i < sample->len; i++) {
        uint64_t cluster = sim_cluster_number(launch, g_array_index(sample, uint64_t, i));
        if (g_hash_table_add(chosen, GSIZE_TO_POINTER(cluster)))
            g_array_index(sample, uint64_t, kept++) = cluster;
    }
    g_array_set_size(sample, kept);
}

static void choose_blocks(SimRun *run)
{
    SimLaunch *launch = &run->launch;
    uint64_t cluster_size = sim_dim_volume(sim_cluster_shape(launch));
    launch->block_count = sim_dim_volume(launch->grid);
    if (run->schedule.choose_blocks)
        run->sample = run->schedule.choose_blocks(launch, run->schedule.data);
    if (run->sample && cluster_size > 1)
        sample_clusters(launch, run->sample);
    run->cluster_count = run->sample ? run->sample->len : launch->block_count / cluster_size;
    launch->block_count = run->cluster_count * cluster_size;
}

static SimKernel *stepped_copy(SimKernel *kernel)
{
    if (!kernel->stepped) {
        kernel->stepped = g_new(SimKernel, 1);
        *kernel->stepped = (SimKernel){kernel->module, kernel->ptx, kernel->function,
                                       kernel->address, .is_stepped = true};
    }
    return kernel->stepped;
}

/* The observers that want to hear of a launch, and the copy of its kernel that they need. */
static Observers ask_observers(const Sim *sim, SimLaunch *launch)
{
    Observers willing = {0};
    bool needs_steps = false;
    for (uint32_t i = 0; i < sim->observers.count; i++) {
        SimObserver *observer = sim->observers.items[i];
        if (observer->declines && observer->declines(observer, launch))
            continue;
        willing.items[willing.count++] = observer;
        needs_steps |= observer->declines && observer->step;
    }
    if (needs_steps)
        launch->kernel = stepped_copy(launch->kernel);
    return willing;
}

SimRun *sim_begin(Sim *sim, const SimLaunch *asked)
{
    SimLaunch chosen = *asked, *launch = &chosen;
    Observers observers = ask_observers(sim, launch);
    const Program *program = kernel_program(launch->kernel);
    SimRun *run = g_new(SimRun, 1);
    *run = (SimRun){.launch = *launch,
                    .sim = sim,
                    .schedule = sim->schedule,
                    .resident_limit = grid_resident_limit(launch),
                    .observers = observers,
                    .first_checker = observers.count,
                    .stack_limit = sim->limits[launch->gpu].stack,
                    .dynamic_shared = dynamic_array(launch->kernel, launch->dynamic_shared),
                    .workspace = launch->cooperative ? take_workspace(sim) : NULL,
                    .worker = worker_new_beside(sim->worker),
                    .state = SIM_PAUSED};
    g_ptr_array_add(sim->runs, run);
    run->launch.id = ++sim->launch_count;
    run->launch.params = g_memdup2(launch->params, param_bytes(launch->kernel));
    choose_blocks(run);
    mark_reachable_objects(run, program);
    run->dry_run = dry_run_new(sim, &run->launch);
    switch_to(run);
    for (uint32_t i = 0; i < run->observers.count; i++) {
        SimObserver **observer = &run->observers.items[i];
        if ((*observer)->for_launch)
            *observer = (*observer)->for_launch(*observer);
    }
    checkers_add(&run->observers, &run->launch);
    NOTIFY(&run->observers, launch_began, &run->launch);
    worker_begin(run->worker, &run->launch, &run->observers);
    return run;
}

static void enter(SimRun *run)
{
    if (run->sim->last_to_run == run->launch.id)
        return;
    switch_to(run);
    NOTIFY(&run->observers, launch_resumed, &run->launch);
}

static SimRunState run_slice(SimRun *run, uint64_t slice)
{
    const Memory *memory = &run->sim->memory;
    Worker *worker = run->worker;
    if (!run->grid) {
        memory_note_defined(&run->sim->memory);
        if (run->cluster_count == run->launch.block_count && bet_run(worker))
            return SIM_FINISHED;
        run->grid = grid_new(worker, 0, run->cluster_count);
    } else if (run->releases_seen != memory->releases) {
        grid_forget_addresses(run->grid);
    }
    bool is_sliced = worker->program->polls || run->sim->first_dry_object;
    worker->slice_end = is_sliced ? MAX(slice, 1) : SIM_WHOLE_LAUNCH;
    SimRunState state = grid_resume(run->grid);
    run->releases_seen = memory->releases;
    return state;
}

SimRunState sim_resume(SimRun *run, uint64_t slice)
{
    if (run->state == SIM_FINISHED)
        return SIM_FINISHED;
    Sim *sim = run->sim;
    Worker *worker = run->worker;
    bool is_timed = sim->options.cpu_seconds > 0;
    enter(run);
    worker->started = is_timed ? thread_cpu_seconds() : 0;

    uint64_t changes = worker->changes;
    run->state = run_slice(run, slice);

    sim->changes += worker->changes - changes;
    sim->budget_used += worker->executed;
    native_review(worker);
    worker->executed = worker->next_limit_check = worker->reviewed = 0;
    if (is_timed)
        sim->cpu_used += thread_cpu_seconds() - worker->started;
    return run->state;
}

void run_free(SimRun *run)
{
    g_ptr_array_remove(run->sim->runs, run);
    if (run->workspace)
        g_ptr_array_add(run->sim->spare_workspaces, run->workspace);
    g_clear_pointer(&run->dry_run, dry_run_free);
    g_clear_pointer(&run->grid, grid_free);
    g_clear_pointer(&run->sample, g_array_unref);
    checkers_free(&run->observers, run->first_checker);
    worker_free(run->worker);
    g_free((void *)run->launch.params);
    g_free(run);
}

SimOutcome sim_end(SimRun *run)
{
    enter(run);
    if (run->state == SIM_WAITING)
        grid_report_hang(run->grid);
    NOTIFY(&run->observers, launch_ended, &run->launch);
    SimOutcome outcome = run->state == SIM_PAUSED ? SIM_CANCELLED : run->worker->outcome;
    if (run->dry_run)
        dry_run_report(run->dry_run, &run->launch, outcome);
    run_free(run);
    return outcome;
}

SimOutcome sim_launch(Sim *sim, const SimLaunch *launch)
{
    SimRun *run = sim_begin(sim, launch);
    sim_resume(run, SIM_WHOLE_LAUNCH);
    return sim_end(run);
}
