/* A launch as work: its turns on the simulator, what it touched, and how it ended. */
#include "device/clusters.h"
#include "device/family.h"
#include "device/hazards.h"
#include "device/kernel.h"
#include "device/statement.h"
#include "device/timeline.h"

#include <string.h>

enum { TURN_INSTRUCTIONS = 1 << 20 };

/* Whether the host, or other work, could touch memory without waiting for this launch. */
static bool may_be_overtaken(const Work *work)
{
    const Client *client = work->client;
    const GpuContext *context = work->stream->context;
    if (client->shared.bytes > 0)
        return true;
    /* A run that may skip transfers is a sample, whose arrays are too vast for a bit to a byte. */
    const SimOptions *options = &client->device->options.sim;
    return options->checks && !options->transfer_budget &&
           (work->stream != context->default_stream || work->is_in_graph ||
            context->may_bypass_default || !client->scheduler.is_awaited);
}

SimLaunch launch_described(const Kernel *kernel, const Arguments *arguments, const void *params)
{
    const uint32_t *grid = arguments->launch.grid, *block = arguments->launch.block;
    return (SimLaunch){.kernel = kernel->sim,
                       .grid = {grid[0], grid[1], grid[2]},
                       .block = {block[0], block[1], block[2]},
                       .cluster = cluster_of(kernel, arguments),
                       .dynamic_shared = arguments->launch.shared,
                       .registers = kernel->registers,
                       .params = params,
                       .cooperative = arguments->launch.is_cooperative};
}

static SimLaunch prepare(Work *work)
{
    const Task *task = &work->task;
    SimLaunch launch =
        launch_described(task->subject, &task->arguments, g_bytes_get_data(task->payload, NULL));
    launch.at = task->at;
    launch.gpu = work->stream->context->ordinal;
    if (sim_kernel_is_librarys(launch.kernel))
        launch.library_call = statement_library_call(work->client->device, task->at);
    work->log->kernel = launch.kernel;
    work->log->grid = launch.grid;
    work->log->block = launch.block;
    work->log->dynamic_shared = launch.dynamic_shared;
    timeline_time_launch(work, &launch);
    return launch;
}

/* ---- What it touched ---- */

static void fetch_mirrors(const Client *client)
{
    for (guint i = 0; i < client->shared.registered->len; i++) {
        const Allocation *registered = client->shared.registered->pdata[i];
        if (registered->is_mapped)
            mirror_move(registered, false, 0, registered->object->size);
    }
}

/* While a kernel converses with the host, the bytes between those that it wrote may be changing. */
static void deliver_mirror(const Work *work, const Allocation *registered, const ByteSet *bytes)
{
    for (size_t begin = bytes->begin, end; begin < bytes->end;
         begin = byteset_next(bytes, end, true)) {
        end = work->converses ? byteset_next(bytes, begin, false) : bytes->end;
        mirror_move(registered, true, begin, end);
    }
}

static bool listens_to_host(Device *device, const GArray *touches)
{
    for (guint i = 0; i < touches->len; i++) {
        const Touch *touch = &g_array_index(touches, Touch, i);
        if (touch->kind >= TOUCH_ATOMIC && allocation_of(device, touch->object)->sharer)
            return true;
    }
    return false;
}

/* A kernel that converses orders its accesses by its flags, of which streams know nothing. */
static void note_footprint(Work *work, SimRunState state)
{
    Device *device = work->client->device;
    bool has_fenced;
    g_autoptr(GArray) touches = footprint_take(device->footprint, &has_fenced);
    bool has_conversed = work->converses;
    work->converses |=
        state == SIM_WAITING || (state == SIM_PAUSED && listens_to_host(device, touches));
    for (guint i = 0; i < touches->len; i++) {
        Touch touch = g_array_index(touches, Touch, i);
        const Allocation *allocation = allocation_of(device, touch.object);
        if (touch_writes(touch.kind) && allocation->sharer)
            guard_note_write(device, touch.object, byteset_count(&touch.bytes), work->log);
        if (touch_writes(touch.kind) && allocation->allocator == ALLOCATOR_REGISTERED)
            deliver_mirror(work, allocation, &touch.bytes);
        if (work->converses)
            g_free(touch.bytes.bits);
        else
            hazards_add(work, touch, has_fenced);
    }
    if (work->converses && !has_conversed)
        hazards_forget(work);
}

/* ---- How it ended ---- */

/* Cooperative groups find the grid's barrier through these registers, and trap if there is none. */
static bool needs_cooperative_launch(const SimKernel *kernel)
{
    for (uint32_t i = 0; i < sim_kernel_site_count(kernel); i++) {
        const PtxInstruction *instruction = sim_kernel_site(kernel, i)->instruction;
        const PtxOperand *source =
            instruction->operand_count == 2 ? &instruction->operands[1] : NULL;
        if (source && source->kind == PTX_SPECIAL && strstr(source->name, "envreg"))
            return true;
    }
    return false;
}

void launch_end(Work *work)
{
    static const cudaError_t faults[] = {
        [SIM_COMPLETED] = cudaSuccess,
        [SIM_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
        [SIM_MISALIGNED_ADDRESS] = cudaErrorMisalignedAddress,
        [SIM_ASSERTED] = cudaErrorAssert,
        [SIM_TRAPPED] = cudaErrorLaunchFailure,
    };
    Device *device = work->client->device;
    GpuContext *context = work->stream->context;
    const Kernel *kernel = work->task.subject;
    SimOutcome outcome = work->log->outcome = work->family
                                                  ? family_end(g_steal_pointer(&work->family))
                                                  : sim_end(g_steal_pointer(&work->run));
    if (outcome == SIM_TRAPPED && !work->task.arguments.launch.is_cooperative &&
        needs_cooperative_launch(kernel->sim))
        device_report(device,
                      finding_new(FINDING_LAUNCH_CONFIG, work->task.at,
                                  "launch it with cudaLaunchCooperativeKernel",
                                  "%s synchronizes its grid, but this launch is not cooperative",
                                  kernel_name(kernel)));
    if (outcome == SIM_HUNG)
        device_stop(device, DEVICE_HUNG);
    else if (outcome == SIM_UNSUPPORTED)
        device_stop(device, DEVICE_UNSUPPORTED);
    else if (device->output.is_flooded)
        device_stop(device, DEVICE_FLOODED);
    else if (outcome == SIM_CANCELLED)
        device_stop(device, DEVICE_CANCELLED);
    else if (!context->fault)
        context->fault = faults[outcome];
}

/* ---- A turn ---- */

static void begin(Work *work)
{
    SimLaunch launch = prepare(work);
    if (sim_kernel_calls_runtime(launch.kernel))
        work->family = family_new(work, &launch);
    else
        work->run = sim_begin(work->client->device->sim, &launch);
}

static SimRunState resume(Work *work)
{
    Device *device = work->client->device;
    /* Where kernels have a budget of instructions, no clock may judge them. */
    bool is_budgeted = device->options.sim.instruction_budget;
    double began = is_budgeted ? thread_cpu_seconds() : 0;
    size_t printed_before = device->output.unflushed;

    device->running = work;
    work->has_footprint = work_has_begun(work) ? work->has_footprint : may_be_overtaken(work);
    footprint_enable(device->footprint, work->has_footprint);
    if (!work_has_begun(work))
        begin(work);
    uint64_t used_before = sim_budget_used(device->sim);
    SimRunState state = work->family ? family_resume(work->family, TURN_INSTRUCTIONS)
                                     : sim_resume(work->run, TURN_INSTRUCTIONS);
    work->log->instructions += sim_budget_used(device->sim) - used_before;
    device->running = NULL;

    if (state != SIM_WAITING && device->options.idle_seconds > 0)
        device->last_heard = g_get_monotonic_time();
    if (is_budgeted)
        device->serving_seconds -= thread_cpu_seconds() - began;
    if (device->output.unflushed != printed_before) {
        device->output.unflushed_at = work->task.at;
        device->output.printed_by = 0;
        work->has_printed = work->stream->context->has_printed = true;
        ring_revoke_permits(work->client); /* the next launch may have this to show */
    }
    return state;
}

static WorkState run_launch(Work *work)
{
    fetch_mirrors(work->client);
    if (work->client->device->options.kernels == KERNELS_ONLY_TIMED) {
        prepare(work);
        return WORK_FINISHED;
    }
    const Sim *sim = work->client->device->sim;
    uint64_t changes = sim_changes(sim);
    SimRunState state = resume(work);
    note_footprint(work, state);
    /* A fault in one kernel ends them all. */
    if (state != SIM_FINISHED && work->stream->context->fault)
        return WORK_FINISHED;
    /* Just before it began to wait, it may have written what another waits for. */
    if (state != SIM_FINISHED)
        return state == SIM_WAITING && sim_changes(sim) == changes ? WORK_WAITING : WORK_PAUSED;
    launch_end(work);
    return WORK_FINISHED;
}

const WorkType launch_work = {run_launch, CALL_LAUNCH, .node_type = cudaGraphNodeTypeKernel};
