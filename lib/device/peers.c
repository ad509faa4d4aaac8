#include "device/peers.h"

#include "device/errors.h"

GpuContext *gpu_context_at(const Client *client, uint64_t ordinal)
{
    return client->contexts->pdata[ordinal % client->contexts->len];
}

static SimGpuSet only(const GpuContext *context)
{
    return 1U << context->ordinal;
}

/* Variables and kernels' heaps are counted against every GPU. */
size_t gpu_bytes_free(const GpuContext *context)
{
    const Device *device = context->client->device;
    size_t limit = device->options.sim.memory_limit, in_use = sim_memory_in_use(device->sim);
    for (guint i = 0; i < context->client->contexts->len; i++)
        in_use -= i == context->ordinal ? 0 : gpu_context_at(context->client, i)->bytes_allocated;
    return limit - MIN(limit, in_use);
}

/* ---- Access ---- */

static SimGpuSet visitors_of_pool(const GpuContext *owner, uint64_t pool)
{
    return (SimGpuSet)GPOINTER_TO_SIZE(
        g_hash_table_lookup(owner->pool_visitors, GSIZE_TO_POINTER(pool)));
}

void peers_place(const GpuContext *context, SimObject *object)
{
    SimGpuSet all = (1U << context->client->contexts->len) - 1;
    SimGpuSet visitors =
        object->is_pooled
            ? visitors_of_pool(context, allocation_of(context->client->device, object)->pool)
            : context->visitors;
    object->gpu = context->ordinal;
    object->barred = all & ~visitors & ~only(context);
}

static void place_again(const GpuContext *context)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, context->client->device->allocations);
    for (Allocation *allocation; g_hash_table_iter_next(&all, NULL, (void **)&allocation);)
        if (allocation->home == context && allocation->object->barred != SIM_ALL_GPUS &&
            !allocation->is_graphs)
            peers_place(context, allocation->object);
}

void peers_reset(GpuContext *context)
{
    context->visitors = 0;
    for (guint i = 0; i < context->client->contexts->len; i++) {
        GpuContext *owner = gpu_context_at(context->client, i);
        owner->visitors &= ~only(context);
        place_again(owner);
    }
}

static cudaError_t change_access(Call *call)
{
    GpuContext *owner = gpu_context_at(call->client, call->arguments->peer.owner);
    SimGpuSet visitor = only(gpu_context_at(call->client, call->arguments->peer.visitor));
    bool is_for_pool = call->request.kind == REQUEST_POOL_ACCESS;
    uint64_t pool = call->arguments->peer.pool;
    SimGpuSet visitors = is_for_pool ? visitors_of_pool(owner, pool) : owner->visitors;
    visitors = call->arguments->peer.may_enter ? visitors | visitor : visitors & ~visitor;
    if (is_for_pool)
        g_hash_table_insert(owner->pool_visitors, GSIZE_TO_POINTER(pool),
                            GSIZE_TO_POINTER(visitors));
    else
        owner->visitors = visitors;
    place_again(owner);
    return cudaSuccess;
}

/* Kernels that were launched before find things as they were. To ask for what is so already is
 * common, and does no harm. */
cudaError_t serve_peer_access(Call *call)
{
    const GpuContext *owner = gpu_context_at(call->client, call->arguments->peer.owner);
    bool is_enabled = owner->visitors & only(call->context);
    if (call->arguments->peer.may_enter && is_enabled)
        return cudaErrorPeerAccessAlreadyEnabled;
    if (!call->arguments->peer.may_enter && !is_enabled)
        return decline(call, PROBE_CAPABILITY, cudaErrorPeerAccessNotEnabled,
                       "make the device that was given the access current first",
                       "device %u has no access to device %u", call->context->ordinal,
                       owner->ordinal);
    return call_catch_up(call, change_access);
}

cudaError_t serve_pool_access(Call *call)
{
    const GpuContext *owner = gpu_context_at(call->client, call->arguments->peer.owner);
    const GpuContext *visitor = gpu_context_at(call->client, call->arguments->peer.visitor);
    call->results[0] =
        owner == visitor || visitors_of_pool(owner, call->arguments->peer.pool) & only(visitor);
    return call->arguments->peer.only_asks ? cudaSuccess : call_catch_up(call, change_access);
}

void peers_add_users(const Allocation *allocation, VectorClock *work)
{
    const Client *client = allocation->context->client;
    for (guint i = 0; i < client->contexts->len; i++)
        if (!(allocation->object->barred >> i & 1))
            vector_join(work, &gpu_context_at(client, i)->all_work);
}

/* ---- Transfers ---- */

static SimGpuSet gpu_of(const DevicePlace *place)
{
    return place->kind == MEMORY_DEVICE ? 1U << place->object->gpu : 0;
}

/* The GPUs that a task takes turns with, or none if its stream's rules are all that it obeys. */
static SimGpuSet gpus_in_turn(const Stream *stream, const Task *task)
{
    if ((task->type != &copy_work && task->type != &fill_work) || task->arguments.transfer.is_async)
        return 0;
    SimGpuSet gpus = gpu_of(&task->to) | gpu_of(&task->from) | only(stream->context);
    return gpus == only(stream->context) ? 0 : gpus;
}

/* Such a copy takes turns with all their work. Any other, with their default streams. */
static bool is_between_gpus(const Task *task)
{
    SimGpuSet to = gpu_of(&task->to), from = gpu_of(&task->from);
    return to && from && to != from;
}

void peers_before_transfer(Stream *stream, const Task *task)
{
    SimGpuSet gpus = gpus_in_turn(stream, task);
    for (uint32_t i = 0; gpus >> i; i++) {
        const GpuContext *context = gpu_context_at(stream->context->client, i);
        if (gpus >> i & 1)
            vector_join(&stream->order,
                        is_between_gpus(task) ? &context->all_work : &context->blocking_work);
    }
}

void peers_after_transfer(const Stream *stream, const Task *task)
{
    SimGpuSet gpus = gpus_in_turn(stream, task);
    for (uint32_t i = 0; gpus >> i; i++) {
        GpuContext *context = gpu_context_at(stream->context->client, i);
        if (!(gpus >> i & 1))
            continue;
        vector_join(&context->default_stream->order, &stream->order);
        stream_leave(context->default_stream);
        if (is_between_gpus(task))
            vector_join(&context->peer_copies, &stream->order);
    }
}

static bool warns_of_gpu(const Call *call, const DevicePlace *place, const char *role,
                         uint32_t named)
{
    if (place->kind != MEMORY_DEVICE || place->object->gpu == named)
        return false;
    device_warn(call->device,
                finding_new(FINDING_API_MISUSE, call->at,
                            "the order is destination, its device, source, its device, size",
                            "%s: its %s, %s, is on device %u, not %u", call->name, role,
                            place->object->name, place->object->gpu, named));
    return true;
}

void peers_check_copy(const Call *call, const Task *task)
{
    const Arguments *arguments = &task->arguments;
    if (arguments->transfer.names_gpus &&
        !warns_of_gpu(call, &task->to, "destination", arguments->transfer.to_gpu))
        warns_of_gpu(call, &task->from, "source", arguments->transfer.from_gpu);
}

/* ---- Handles ---- */

cudaError_t refuse_other_gpu(const Call *call, const Handle *handle, const char *noun,
                             const GpuContext *wanted, const char *other, const char *fix)
{
    misuse(call, BAD_HANDLE, fix, "the %s belongs to device %u, and %s is device %u", noun,
           handle->gpu, other, wanted->ordinal);
    add_note(call->device, handle->value, handle->made_at, "it was created here");
    return BAD_HANDLE;
}
