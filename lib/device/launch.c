/* Launches: the limits of a configuration, and occupancy. */
#include "device/allocation.h"
#include "device/clusters.h"
#include "device/errors.h"
#include "device/graph.h"
#include "device/kernel.h"
#include "gpu/occupancy.h"

#include <inttypes.h>
#include <string.h>

static size_t threads_with_registers(const Kernel *kernel)
{
    return MIN(gpu_threads_with_registers(kernel->registers), GPU_MAX_THREADS_PER_BLOCK);
}

static size_t max_threads(const Kernel *kernel)
{
    uint32_t bound = sim_kernel_function(kernel->sim)->max_threads;
    size_t limit = threads_with_registers(kernel);
    return bound ? MIN(bound, limit) : limit;
}

static size_t resident_blocks(const Device *device, const Kernel *kernel, size_t threads,
                              size_t dynamic)
{
    if (threads == 0 || threads > threads_with_registers(kernel) || dynamic > kernel->dynamic_limit)
        return 0;
    BlockNeeds needs = {.threads = (uint32_t)threads,
                        .registers = kernel->registers,
                        .shared = sim_kernel_static_shared(kernel->sim) + dynamic};
    return gpu_occupancy(sim_gpu(device->sim), needs).blocks;
}

static Kernel *find_kernel(const Call *call)
{
    Kernel *kernel = handle_find(call, call->arguments->launch.kernel, HANDLE_KERNEL);
    return kernel && handle_find(call, kernel->module->value, HANDLE_MODULE)
               ? kernel_on_current_gpu(call, kernel)
               : NULL;
}

cudaError_t serve_kernel_info(Call *call)
{
    const Kernel *kernel = find_kernel(call);
    if (!kernel)
        return BAD_HANDLE;
    call->results[INFO_SHARED] = sim_kernel_static_shared(kernel->sim);
    call->results[INFO_DYNAMIC_LIMIT] = kernel->dynamic_limit;
    call->results[INFO_REGISTERS] = kernel->registers;
    call->results[INFO_THREADS] = max_threads(kernel);
    call->results[INFO_TARGET] = sim_kernel_ptx(kernel->sim)->target;
    call->results[INFO_BLOCKS] = resident_blocks(
        call->device, kernel, call->arguments->launch.block[0], call->arguments->launch.shared);
    return cudaSuccess;
}

cudaError_t serve_set_shared_size(Call *call)
{
    Kernel *kernel = find_kernel(call);
    if (!kernel)
        return BAD_HANDLE;
    size_t size = call->arguments->launch.shared, fixed = sim_kernel_static_shared(kernel->sim);
    uint32_t most = gpu_shared_opt_in(sim_gpu(call->device->sim));
    if (size > most || size + fixed > most)
        return decline(call, PROBE_LOOKUP, cudaErrorInvalidValue,
                       "stay within cudaDeviceProp's sharedMemPerBlockOptin",
                       "a block can have %u bytes of shared memory at most", most);
    kernel->dynamic_limit = size;
    return cudaSuccess;
}

cudaError_t serve_allow_clusters(Call *call)
{
    Kernel *kernel = find_kernel(call);
    if (kernel)
        kernel->allows_large_clusters = call->arguments->launch.shared;
    return kernel ? cudaSuccess : BAD_HANDLE;
}

cudaError_t serve_cluster_info(Call *call)
{
    const Kernel *kernel = find_kernel(call);
    if (!kernel)
        return BAD_HANDLE;
    const uint32_t *block = call->arguments->launch.block;
    size_t threads = sim_dim_volume((SimDim){block[0], block[1], block[2]});
    describe_clusters(
        call, kernel,
        resident_blocks(call->device, kernel, threads, call->arguments->launch.shared));
    return cudaSuccess;
}

/* ---- Checking a configuration ---- */

static uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

#define reject(error, ...) refuse(call, FINDING_LAUNCH_CONFIG, error, __VA_ARGS__)

static cudaError_t check_shape(const Call *call)
{
    const uint32_t *grid = call->arguments->launch.grid, *block = call->arguments->launch.block;
    cudaError_t error = call->is_driver_call || (CUDART_VERSION >= 13000 && !call->is_from_kernel)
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

static cudaError_t check_resources(const Call *call, const Kernel *kernel)
{
    const PtxFunction *function = sim_kernel_function(kernel->sim);
    const uint32_t *block = call->arguments->launch.block, *required = function->required_threads;
    uint64_t threads = volume(block), shared = call->arguments->launch.shared;
    uint64_t blocks = volume(call->arguments->launch.grid);
    cudaError_t invalid =
        call->is_from_kernel ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
    if ((function->max_threads && threads > function->max_threads) ||
        (required[0] && (block[0] != required[0] || block[1] != MAX(required[1], 1) ||
                         block[2] != MAX(required[2], 1))))
        return reject(invalid, "make the block and the __launch_bounds__ agree",
                      "%s was not compiled for blocks of %" PRIu64 " threads", kernel_name(kernel),
                      threads);
    if (threads > max_threads(kernel))
        return reject(cudaErrorLaunchOutOfResources,
                      "use smaller blocks, or give the kernel __launch_bounds__",
                      "%s takes %u registers a thread, so a block can have %zu threads, not "
                      "%" PRIu64,
                      kernel_name(kernel), kernel->registers, max_threads(kernel), threads);
    if (shared > kernel->dynamic_limit ||
        sim_kernel_static_shared(kernel->sim) > GPU_SHARED_PER_BLOCK)
        return reject(invalid,
                      "use less, or raise cudaFuncAttributeMaxDynamicSharedMemorySize with "
                      "cudaFuncSetAttribute",
                      "%" PRIu64 " bytes of dynamic shared memory are more than the %zu that %s "
                      "may have",
                      shared, kernel->dynamic_limit, kernel_name(kernel));
    size_t resident = resident_blocks(call->device, kernel, threads, shared) *
                      sim_gpu(call->device->sim)->multiprocessors;
    if (call->arguments->launch.is_cooperative && blocks > resident)
        return reject(cudaErrorCooperativeLaunchTooLarge,
                      "size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor",
                      "%" PRIu64 " blocks cannot all be resident; %zu can", blocks, resident);
    return cudaSuccess;
}

cudaError_t launch_check(const Call *call, const Kernel *kernel)
{
    cudaError_t error = check_shape(call);
    return error || (error = check_resources(call, kernel)) ? error : check_cluster(call, kernel);
}

/* Any other is fetched only if the kernel reaches it. */
static void keep_mirrors(const Client *client, const uint8_t *parameters, size_t size)
{
    uint64_t word;
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, parameters + at, sizeof word);
        Allocation *registered = registered_allocation(client, word);
        if (registered)
            mirror_keep(registered);
    }
}

/* Packed arguments may stop short, but not run on. */
static cudaError_t check_arguments(const Call *call, const Kernel *kernel, size_t size)
{
    size_t given = call->payload_size;
    if (given == size)
        return cudaSuccess;
    return misuse(call,
                  given > size ? cudaErrorLaunchOutOfResources
                  : given      ? cudaSuccess
                               : cudaErrorInvalidValue,
                  "pass an array with a pointer to each argument",
                  "%s takes %zu bytes of arguments, and is given %zu", kernel_name(kernel), size,
                  given);
}

cudaError_t serve_launch(Call *call)
{
    /* The driver runs a kernel where its stream is. The runtime insists on the current device. */
    const Stream *stream = handle_peek(call->client, call->arguments->launch.stream, HANDLE_STREAM);
    if (stream && call->is_driver_call)
        call->context = stream->context;
    Kernel *kernel = find_kernel(call);
    if (!kernel)
        return BAD_HANDLE;
    call->log->kernel = kernel->sim;
    cudaError_t error = launch_check(call, kernel);
    if (error) {
        if (stream && stream->capture.graph)
            stream->capture.graph->is_spoilt = true;
        return error;
    }
    size_t size =
        sim_kernel_param_offset(kernel->sim, sim_kernel_function(kernel->sim)->param_count);
    if ((error = check_arguments(call, kernel, size)))
        return error;
    if (kernel->context != ANY_CONTEXT && kernel->context != call->request.context &&
        !handle_peek(call->client, call->arguments->launch.stream, HANDLE_STREAM))
        return misuse(call, BAD_HANDLE, "load the module again in this context",
                      "%s was loaded in another context", kernel_name(kernel));

    shadows_check_launch(call, kernel);
    Client *client = call->client;
    Task task = task_of(call, &launch_work);
    task.needs_host = client->shared.registered->len > 0;
    keep_mirrors(client, call->payload, call->payload_size);
    g_autoptr(GBytes) parameters =
        g_bytes_new_take(memcpy(g_malloc0(size + 1), call->payload, call->payload_size), size);
    task.subject = kernel;
    task.payload = parameters;
    if (call->channel)
        output_flush_if_old(client);
    size_t pending = client->scheduler.pending;
    error = submit(call, task.arguments.launch.stream, &task, SUBMIT_HELD);
    call->asks_for_permit = !error && !cluster_of(kernel, call->arguments).x && !call->catches_up &&
                            client->scheduler.pending > pending;
    return error;
}
