/* Launches: the limits of a configuration, occupancy, and running the kernel. */
#include "device/state.h"
#include "gpu/occupancy.h"
#include "ptx/ptxas.h"

#include <inttypes.h>
#include <string.h>

/* The model of time, in milliseconds and warp instructions per millisecond. */
static const double LAUNCH_LATENCY = 0.004;
static const double INSTRUCTION_RATE = 1.5e8;

const char *kernel_name(const Kernel *kernel)
{
    return sim_kernel_function(kernel->sim)->source_name;
}

static uint32_t registers_of(const Device *device, const Kernel *kernel)
{
    GHashTable *usages = device->options.ptxas_usage;
    const PtxasUsage *usage =
        usages ? g_hash_table_lookup(usages, sim_kernel_function(kernel->sim)->name) : NULL;
    return usage && usage->registers ? usage->registers : ASSUMED_REGISTERS;
}

static size_t max_threads(const Device *device, const Kernel *kernel)
{
    uint32_t bound = sim_kernel_function(kernel->sim)->max_threads;
    size_t limit =
        MIN(gpu_threads_with_registers(registers_of(device, kernel)), GPU_MAX_THREADS_PER_BLOCK);
    return bound ? MIN(bound, limit) : limit;
}

static size_t resident_blocks(const Device *device, const Kernel *kernel, size_t threads,
                              size_t dynamic)
{
    if (threads == 0 || threads > max_threads(device, kernel) || dynamic > kernel->dynamic_limit)
        return 0;
    BlockNeeds needs = {.threads = (uint32_t)threads,
                        .registers = registers_of(device, kernel),
                        .shared = sim_kernel_static_shared(kernel->sim) + dynamic};
    return gpu_occupancy(sim_gpu(device->sim), needs).blocks;
}

static Kernel *find_kernel(Device *device, const Call *call)
{
    Kernel *kernel = handle_find(device, call, call->arguments->launch.kernel, HANDLE_KERNEL);
    return kernel && handle_find(device, call, kernel->module->value, HANDLE_MODULE) ? kernel
                                                                                     : NULL;
}

cudaError_t serve_kernel_info(Device *device, Call *call)
{
    const Kernel *kernel = find_kernel(device, call);
    if (!kernel)
        return BAD_HANDLE;
    call->results[INFO_SHARED] = sim_kernel_static_shared(kernel->sim);
    call->results[INFO_DYNAMIC_LIMIT] = kernel->dynamic_limit;
    call->results[INFO_REGISTERS] = registers_of(device, kernel);
    call->results[INFO_THREADS] = max_threads(device, kernel);
    call->results[INFO_TARGET] = sim_kernel_ptx(kernel->sim)->target;
    call->results[INFO_BLOCKS] = resident_blocks(device, kernel, call->arguments->launch.block[0],
                                                 call->arguments->launch.shared);
    return cudaSuccess;
}

cudaError_t serve_set_shared_size(Device *device, Call *call)
{
    Kernel *kernel = find_kernel(device, call);
    if (!kernel)
        return BAD_HANDLE;
    size_t size = call->arguments->launch.shared, fixed = sim_kernel_static_shared(kernel->sim);
    uint32_t most = gpu_shared_opt_in(sim_gpu(device->sim));
    if (size > most || size + fixed > most)
        return decline(device, call, PROBE_LOOKUP, cudaErrorInvalidValue,
                       "stay within cudaDeviceProp's sharedMemPerBlockOptin",
                       "a block can have %u bytes of shared memory at most", most);
    kernel->dynamic_limit = size;
    return cudaSuccess;
}

/* ---- Checking a configuration ---- */

static uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

#define reject(error, ...) refuse(device, call, FINDING_LAUNCH_CONFIG, error, __VA_ARGS__)

static cudaError_t check_shape(Device *device, const Call *call)
{
    const uint32_t *grid = call->arguments->launch.grid, *block = call->arguments->launch.block;
    cudaError_t error = call->is_driver_call || CUDART_VERSION >= 13000
                            ? cudaErrorInvalidValue
                            : cudaErrorInvalidConfiguration;
    if (!grid[0] || !grid[1] || !grid[2])
        return reject(error,
                      "round the count of blocks up, (n + threads - 1) / threads, and skip the "
                      "launch when n is 0",
                      "a grid of %u x %u x %u has no blocks", grid[0], grid[1], grid[2]);
    if (!block[0] || !block[1] || !block[2])
        return reject(error, "a dimension that is not used is 1, not 0",
                      "a block of %u x %u x %u has no threads", block[0], block[1], block[2]);
    if (MAX(block[0], block[1]) > GPU_MAX_THREADS_PER_BLOCK || block[2] > GPU_MAX_BLOCK_Z ||
        volume(block) > GPU_MAX_THREADS_PER_BLOCK)
        return reject(error, "use more, smaller blocks; the order is <<<blocks, threads>>>",
                      "a block of %u x %u x %u threads is too large: the limit is %d in all, and "
                      "%d in z",
                      block[0], block[1], block[2], GPU_MAX_THREADS_PER_BLOCK, GPU_MAX_BLOCK_Z);
    if (grid[0] > INT32_MAX || MAX(grid[1], grid[2]) > GPU_MAX_GRID_YZ)
        return reject(error, "put the long dimension in x, or use a grid-stride loop",
                      "a grid of %u x %u x %u blocks is too large: the limit is 2^31 - 1 in x, and "
                      "%d in y and z",
                      grid[0], grid[1], grid[2], GPU_MAX_GRID_YZ);
    return cudaSuccess;
}

static cudaError_t check_resources(Device *device, const Call *call, const Kernel *kernel)
{
    const PtxFunction *function = sim_kernel_function(kernel->sim);
    const uint32_t *block = call->arguments->launch.block, *required = function->required_threads;
    uint64_t threads = volume(block), shared = call->arguments->launch.shared;
    uint64_t blocks = volume(call->arguments->launch.grid);
    if ((function->max_threads && threads > function->max_threads) ||
        (required[0] &&
         threads != (uint64_t)required[0] * MAX(required[1], 1) * MAX(required[2], 1)))
        return reject(cudaErrorInvalidValue, "make the block and the __launch_bounds__ agree",
                      "%s was not compiled for blocks of %" PRIu64 " threads", kernel_name(kernel),
                      threads);
    if (threads > max_threads(device, kernel))
        return reject(cudaErrorLaunchOutOfResources,
                      "use smaller blocks, or give the kernel __launch_bounds__",
                      "%s takes %u registers a thread, so a block can have %zu threads, not "
                      "%" PRIu64,
                      kernel_name(kernel), registers_of(device, kernel),
                      max_threads(device, kernel), threads);
    if (shared > kernel->dynamic_limit ||
        sim_kernel_static_shared(kernel->sim) > GPU_SHARED_PER_BLOCK)
        return reject(cudaErrorInvalidValue,
                      "use less, or raise cudaFuncAttributeMaxDynamicSharedMemorySize with "
                      "cudaFuncSetAttribute",
                      "%" PRIu64 " bytes of dynamic shared memory are more than the %zu that %s "
                      "may have",
                      shared, kernel->dynamic_limit, kernel_name(kernel));
    size_t resident =
        resident_blocks(device, kernel, threads, shared) * sim_gpu(device->sim)->multiprocessors;
    if (call->arguments->launch.is_cooperative && blocks > resident)
        return reject(cudaErrorCooperativeLaunchTooLarge,
                      "size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor",
                      "%" PRIu64 " blocks cannot all be resident; %zu can", blocks, resident);
    return cudaSuccess;
}

/* A GPU can use registered memory by its host address. Here that has to be the mirror's. */
static void redirect_to_mirrors(Device *device, uint8_t *parameters, size_t size)
{
    uint64_t word;
    for (size_t at = 0; device->registered->len && at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, parameters + at, sizeof word);
        Block *block = registered_block(device, word);
        if (block) {
            word += block->object->address - block->host_address;
            memcpy(parameters + at, &word, sizeof word);
            block->is_mapped = true;
        }
    }
}

cudaError_t serve_launch(Device *device, Call *call)
{
    Kernel *kernel = find_kernel(device, call);
    if (!kernel)
        return BAD_HANDLE;
    call->log.kernel = kernel->sim;
    cudaError_t error = check_shape(device, call);
    if (error || (error = check_resources(device, call, kernel)))
        return error;
    size_t size =
        sim_kernel_param_offset(kernel->sim, sim_kernel_function(kernel->sim)->param_count);
    if (call->payload_size < size)
        return misuse(device, call, cudaErrorInvalidValue,
                      "pass an array with a pointer to each argument",
                      "%s takes %zu bytes of arguments, and is given %zu", kernel_name(kernel),
                      size, call->payload_size);

    redirect_to_mirrors(device, call->payload, size);
    g_autoptr(GBytes) parameters = g_bytes_new(call->payload, size);
    Work work = {WORK_LAUNCH,      call->log.name,   call->log.at,
                 *call->arguments, .kernel = kernel, .parameters = parameters};
    return submit(device, call, work.arguments.launch.stream, &work);
}

/* ---- Running ---- */

/* Whether the host, or other work, could touch memory while this launch runs. */
static bool may_overlap(const Device *device, const Turn *turn)
{
    return device->shared_count > 0 ||
           (device->options.sim.checks &&
            (turn->stream != device->default_stream || turn->graph || device->may_bypass_default));
}

static void note_footprint(Device *device, Turn *turn, bool has_hung)
{
    bool has_fenced;
    g_autoptr(GArray) touches = footprint_take(device->footprint, &has_fenced);
    for (guint i = 0; i < touches->len; i++) {
        Touch touch = g_array_index(touches, Touch, i);
        const Block *block = block_of(device, touch.object);
        if (has_hung && (touch.kind == TOUCH_POLL || touch.kind == TOUCH_ATOMIC))
            stall_note_poll(device, block, touch.bytes);
        if (touch_writes(touch.kind) && block->allocator != ALLOCATOR_DEVICE)
            guard_note_write(device, touch.object, byteset_count(&touch.bytes), turn->log);
        if (touch_writes(touch.kind) && block->allocator == ALLOCATOR_REGISTERED)
            mirror_move(device, block, true, touch.bytes.begin, touch.bytes.end);
        hazards_add(device, turn, touch, has_fenced);
    }
}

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

static void act_on(Device *device, const Turn *turn, SimOutcome outcome)
{
    static const cudaError_t faults[] = {
        [SIM_COMPLETED] = cudaSuccess,
        [SIM_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
        [SIM_MISALIGNED_ADDRESS] = cudaErrorMisalignedAddress,
        [SIM_ASSERTED] = cudaErrorAssert,
        [SIM_TRAPPED] = cudaErrorLaunchFailure,
    };
    if (outcome == SIM_HUNG || outcome == SIM_UNSUPPORTED)
        device_flush_output(device);
    if (outcome == SIM_HUNG && stall_begin(device, turn->moment))
        return;
    if (outcome == SIM_HUNG)
        device_stop(device, DEVICE_HUNG);
    else if (outcome == SIM_UNSUPPORTED)
        device_stop(device, DEVICE_UNSUPPORTED);
    else if (device->is_flooded)
        device_stop(device, DEVICE_FLOODED);
    else if (outcome == SIM_CANCELLED)
        device_stop(device, DEVICE_CANCELLED);
    else
        device->fault = faults[outcome];
}

void perform_launch(Device *device, Turn *turn)
{
    const Work *work = turn->work;
    const uint32_t *grid = work->arguments.launch.grid, *block = work->arguments.launch.block;
    SimLaunch launch = {.kernel = work->kernel->sim,
                        .grid = {grid[0], grid[1], grid[2]},
                        .block = {block[0], block[1], block[2]},
                        .dynamic_shared = work->arguments.launch.shared,
                        .registers = registers_of(device, work->kernel),
                        .params = g_bytes_get_data(work->parameters, NULL),
                        .cooperative = work->arguments.launch.is_cooperative,
                        .at = work->at};
    for (guint i = 0; i < device->registered->len; i++) {
        const Block *registered = device->registered->pdata[i];
        if (registered->is_mapped)
            mirror_move(device, registered, false, 0, registered->object->size);
    }

    /* An owner that keeps a log has better ways to judge outputs. */
    if (device->options.sim.checks && !device->options.keep_log)
        shortfall_note_launch(device, work);
    footprint_enable(device->footprint, may_overlap(device, turn));
    uint64_t used_before = sim_budget_used(device->sim);
    double began = thread_cpu_seconds();
    SimOutcome outcome = sim_launch(device->sim, &launch);
    /* Where kernels have a budget of instructions, no clock may judge them. */
    if (device->options.sim.instruction_budget)
        device->serving_seconds -= thread_cpu_seconds() - began;
    turn->clock->milliseconds +=
        LAUNCH_LATENCY + (double)(sim_budget_used(device->sim) - used_before) / INSTRUCTION_RATE;

    note_footprint(device, turn, outcome == SIM_HUNG && !device->options.keep_log);
    if (outcome == SIM_TRAPPED && !launch.cooperative && needs_cooperative_launch(launch.kernel))
        findings_add(sim_findings(device->sim),
                     finding_new(FINDING_LAUNCH_CONFIG, work->at,
                                 "launch it with cudaLaunchCooperativeKernel",
                                 "%s synchronizes its grid, but this launch is not cooperative",
                                 kernel_name(work->kernel)));
    turn->log->kernel = launch.kernel;
    turn->log->grid = launch.grid;
    turn->log->block = launch.block;
    turn->log->dynamic_shared = launch.dynamic_shared;
    turn->log->outcome = outcome;
    act_on(device, turn, outcome);
}
