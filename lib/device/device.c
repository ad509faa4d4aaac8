/* The device's life, and the calls that concern it as a whole. */
#include "device/allocation.h"
#include "device/errors.h"
#include "device/kernel.h"
#include "device/kernel_calls.h"
#include "device/peers.h"
#include "device/progress.h"
#include "device/stream.h"
#include "device/timeline.h"

/* ---- Services ---- */

cudaError_t serve_hello(Call *call)
{
    ring_send(call->client);
    call->client->unwritten.can_watch = call->arguments->handle;
    call->results[0] = call->device->options.sim.memory_limit;
    call->results[1] = sim_gpu(call->device->sim)->id;
    call->results[2] = call->client->contexts->len;
    return cudaSuccess;
}

static cudaError_t pass_on_message(Call *call)
{
    if (call->device->exchange)
        return cudaErrorNotPermitted;
    call->device->exchange = call;
    call->device->message = g_bytes_new(call->payload, call->payload_size);
    return cudaSuccess;
}

cudaError_t serve_exchange(Call *call)
{
    return call_catch_up(call, pass_on_message);
}

cudaError_t serve_nothing(G_GNUC_UNUSED Call *call)
{
    return cudaSuccess;
}

static cudaError_t reset(Call *call)
{
    GpuContext *context = call->context;
    streams_reset(context, call->at);
    allocations_reset(context, ANY_CONTEXT, call->at);
    modules_reset(context);
    peers_reset(context);
    sim_reset_limits(call->device->sim, context->ordinal);
    context->pending_launch_limit = PENDING_LAUNCH_LIMIT;
    context->printf_limit = PRINTF_LIMIT;
    context->has_printed = false;
    /* Only a new process recovers from a fault. */
    if (context->fault)
        context->fault = context->sticky = cudaErrorDevicesUnavailable;
    return cudaSuccess;
}

cudaError_t serve_reset(Call *call)
{
    return call_wait(call, &call->context->all_work, reset);
}

static cudaError_t end_context(Call *call)
{
    allocations_reset(call->context, call->request.context, call->at);
    return cudaSuccess;
}

cudaError_t serve_end_context(Call *call)
{
    return call_wait(call, &call->context->all_work, end_context);
}

static cudaError_t set_printf_limit(Call *call)
{
    GpuContext *context = call->context;
    if (context->has_printed && context->printf_limit != call->arguments->memory.size)
        return misuse(call, cudaErrorInvalidValue, "set the limit before the first launch",
                      "a kernel has printed already, which fixed the size of the buffer");
    context->printf_limit = call->arguments->memory.size;
    return cudaSuccess;
}

cudaError_t serve_set_printf_limit(Call *call)
{
    return call_catch_up(call, set_printf_limit);
}

static cudaError_t set_heap_limit(Call *call)
{
    if (sim_set_heap_limit(call->device->sim, call->context->ordinal, call->arguments->memory.size))
        return cudaSuccess;
    return misuse(call, cudaErrorInvalidValue, "set the limit before the first launch",
                  "a kernel has used the heap already, which fixed its size");
}

static cudaError_t set_stack_limit(Call *call)
{
    sim_set_stack_limit(call->device->sim, call->context->ordinal, call->arguments->memory.size);
    return cudaSuccess;
}

cudaError_t serve_set_stack_limit(Call *call)
{
    return call_wait(call, &call->context->all_work, set_stack_limit);
}

static cudaError_t set_launch_limit(Call *call)
{
    call->context->pending_launch_limit = call->arguments->memory.size;
    return cudaSuccess;
}

cudaError_t serve_set_launch_limit(Call *call)
{
    return call_wait(call, &call->context->all_work, set_launch_limit);
}

cudaError_t serve_set_heap_limit(Call *call)
{
    if (call->arguments->memory.size > call->device->options.sim.memory_limit)
        return decline(call, PROBE_CAPABILITY, cudaErrorMemoryAllocation, "ask for a smaller heap",
                       "the heap would be larger than the device");
    return call_wait(call, &call->context->all_work, set_heap_limit);
}

/* ---- Life ---- */

/* Returns whether the client will write out what it has printed, and exit. */
static bool ask_to_stop(Client *client, DeviceEnding how)
{
    Channel *listener = client_listener(client);
    if (listener)
        output_flush(client);
    uint64_t signal = how == DEVICE_SIGNALLED ? (uint64_t)client->device->end.status : 0;
    Notice stop = {NOTICE_STOP, .values = {how == DEVICE_UNSUPPORTED ? 3 : 1, signal}};
    return channel_notify(listener, &stop, NULL, -1);
}

void device_stop(Device *device, DeviceEnding how)
{
    if (!device_is_running(device) || device->is_stopping)
        return;
    device->is_stopping = true;
    bool is_seen =
        how == DEVICE_CANCELLED && !device->options.capture_limit && device_is_cancelled(device);
    bool will_flush = false;
    for (guint c = 0; c < device->clients->len; c++) {
        Client *client = device->clients->pdata[c];
        if (is_seen)
            device->end.at = progress_stop_host(client);
        if (is_seen || how == DEVICE_HUNG || how == DEVICE_UNSUPPORTED || how == DEVICE_SIGNALLED)
            will_flush |= ask_to_stop(client, how);
    }
    device->end.how = how;
    child_end(device, will_flush);
}

bool device_is_cancelled(const Device *device)
{
    const SimOptions *owner = &device->options.sim;
    return owner->cancelled && owner->cancelled(owner->data);
}

static bool on_poll(void *data)
{
    const Device *device = data;
    return device->output.is_flooded || device_is_cancelled(device) ||
           guest_has_died(&device->child);
}

static SimTagging on_tag(const SimSite *site, void *data)
{
    const SimOptions *owner = &((Device *)data)->options.sim;
    return owner->tag(site, owner->data);
}

Device *device_new(const DeviceOptions *options)
{
    Device *device = g_new0(Device, 1);
    SimOptions sim = options->sim;
    sim.print = output_add_kernel;
    sim.cancelled = on_poll;
    sim.tag = sim.tag ? on_tag : NULL;
    sim.data = device;
    sim.memory_limit *= MAX(options->gpu_count, 1);

    device->options = *options;
    device->sim = sim_new(&sim);
    device->model = timeline_model_new(device);
    device->footprint = footprint_new();
    device->lines = lines_open(options->executable, options->library_dirs);
    device->child.output = -1;
    device->clients = g_ptr_array_new_with_free_func(client_free);
    device->log = g_ptr_array_new_with_free_func(log_entry_release);
    device->allocations = g_hash_table_new_full(NULL, NULL, NULL, allocation_free);
    device->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    device->announced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    device->rooms = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    device->names = g_string_chunk_new(1024);
    output_init(&device->output);
    sim_observe(device->sim, footprint_observer(device->footprint));
    device->kernel_calls = kernel_calls_new(device);
    return device;
}

void device_free(Device *device)
{
    if (!device)
        return;
    device_stop(device, DEVICE_CANCELLED);
    g_ptr_array_unref(device->clients);
    g_hash_table_unref(device->allocations);
    model_free(device->model);
    sim_destroy(device->sim);
    footprint_free(device->footprint);
    kernel_calls_free(device->kernel_calls);
    lines_close(device->lines);
    output_clear(&device->output);
    g_ptr_array_unref(device->log);
    g_hash_table_unref(device->statements);
    g_hash_table_unref(device->announced);
    g_hash_table_unref(device->rooms);
    g_string_chunk_free(device->names);
    g_clear_pointer(&device->substitutes, g_ptr_array_unref);
    g_clear_pointer(&device->message, g_bytes_unref);
    finding_free(device->excused);
    g_free(device);
}

Model *device_model(Device *device)
{
    return device->model;
}

uint64_t device_host_time(const Device *device)
{
    uint64_t latest = 0;
    for (guint i = 0; i < device->clients->len; i++)
        latest = MAX(latest, ((const Client *)device->clients->pdata[i])->time);
    return latest;
}

Sim *device_sim(Device *device)
{
    return device->sim;
}

DeviceEnd device_end(const Device *device)
{
    return device->end;
}
