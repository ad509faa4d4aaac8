/* The calls that allocate and free memory, and that ask about it. */
#include "device/errors.h"
#include "device/graph.h"
#include "device/hazards.h"
#include "device/peers.h"
#include "device/statement.h"
#include "device/timeline.h"
#include "sim/runtime_calls.h"
#include "sim/unwritten.h"

#include <inttypes.h>
#include <string.h>

static bool are_valid_flags(uint64_t allocator, uint64_t flags)
{
    switch (allocator) {
    case ALLOCATOR_DEVICE:
        return true;
    case ALLOCATOR_PINNED:
        return flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
    case ALLOCATOR_MANAGED:
        return flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;
    case ALLOCATOR_REGISTERED:
        return flags < 2 * cudaHostRegisterReadOnly;
    default:
        return false;
    }
}

static cudaError_t check_registration(const Call *call)
{
    uint64_t address = call->arguments->memory.address, size = call->arguments->memory.size;
    if (!address || !size || sim_object_near(call->device->sim, address))
        return misuse(call, cudaErrorInvalidValue, "register memory from malloc or new",
                      "the range is empty, or is CUDA's own memory");
    for (guint i = 0; i < call->client->shared.registered->len; i++) {
        const Allocation *allocation = call->client->shared.registered->pdata[i];
        if (address < allocation->host_address + allocation->object->size &&
            allocation->host_address < address + size)
            return decline(call, PROBE_LOOKUP, cudaErrorHostMemoryAlreadyRegistered,
                           "register each range once", "the range is registered already");
    }
    return cudaSuccess;
}

/* To allocate or free in a stream waits for nothing outside it, and so is like a write of the
 * whole. A graph's allocation is made at once and kept, for each of its launches to use. */
static void touch_whole(const Work *work, const SimObject *object)
{
    hazards_add(work, (Touch){object, TOUCH_WRITE, .bytes = {0, object->size, NULL}}, false);
}

static WorkState claim(Work *work)
{
    Allocation *allocation = work->task.subject;
    if (allocation->is_graphs)
        sim_unwrite(work->client->device->sim, allocation->object);
    allocation->is_absent = false;
    touch_whole(work, allocation->object);
    return WORK_FINISHED;
}

static void give_back(Device *device, Allocation *allocation, SourceLine at)
{
    allocation->is_absent = allocation->is_graphs;
    allocation->freed_at = at;
    if (!allocation->is_graphs)
        allocation_release(device, allocation, at);
}

static WorkState release(Work *work)
{
    Allocation *allocation = work->task.subject;
    touch_whole(work, allocation->object);
    give_back(work->client->device, allocation, work->task.at);
    return WORK_FINISHED;
}

const WorkType allocate_work = {claim, CALL_ALLOCATE, cudaGraphNodeTypeMemAlloc, true};
const WorkType free_work = {release, CALL_FREE, cudaGraphNodeTypeMemFree, true};

static cudaError_t submit_claim(Call *call, const WorkType *type, Allocation *allocation)
{
    Task task = task_of(call, type);
    task.subject = allocation;
    call->context->may_bypass_default = true;
    return submit(call, call->arguments->memory.stream, &task, SUBMIT_PROMPT);
}

cudaError_t serve_allocate(Call *call)
{
    static const char *const nouns[ALLOCATORS] = {[ALLOCATOR_DEVICE] = "allocation",
                                                  [ALLOCATOR_PINNED] = "pinned allocation",
                                                  [ALLOCATOR_MANAGED] = "managed allocation",
                                                  [ALLOCATOR_REGISTERED] = "registered memory"};
    const Arguments *arguments = call->arguments;
    uint64_t allocator = arguments->memory.allocator, size = arguments->memory.size;
    uint64_t flags = arguments->memory.flags;
    if (!are_valid_flags(allocator, flags))
        return misuse(call, cudaErrorInvalidValue, "leave the flags at their default",
                      "the flags are not valid");
    bool is_node = handle_peek(call->client, arguments->memory.stream, HANDLE_NODE);
    Stream *stream = stream_find(call, is_node ? 0 : arguments->memory.stream);
    if (!stream)
        return BAD_HANDLE;
    bool is_graphs = arguments->memory.is_async && (is_node || stream->capture.graph);
    cudaError_t error = is_graphs ? 0 : capture_forbids(call, NULL);
    if (!error && allocator == ALLOCATOR_REGISTERED)
        error = check_registration(call);
    if (error || size == 0)
        return error;

    output_flush_if_old(call->client);
    call->log->bytes = size;
    GpuContext *context = arguments->memory.names_gpu
                              ? gpu_context_at(call->client, arguments->memory.gpu)
                              : stream->context;
    const char *name = statement_name(call->device, call->at, nouns[allocator]);
    Allocation *allocation = allocator != ALLOCATOR_DEVICE || size <= gpu_bytes_free(context)
                                 ? allocation_new(call->client, allocator, size, name)
                                 : NULL;
    if (!allocation)
        return out_of_memory(call, size);
    allocation->context = context;
    allocation->object->gpu = context->ordinal;
    allocation->made_at = call->at;
    allocation->made_under = call->request.context;
    allocation->made_in = call->client->calls;
    allocation->flags = (uint32_t)flags;
    allocation->pool = arguments->memory.pool;
    allocation->object->pitch = arguments->memory.pitch;
    allocation->host_address = allocator == ALLOCATOR_REGISTERED ? arguments->memory.address : 0;
    allocation->object->is_pooled = arguments->memory.is_async;
    allocation->is_graphs = allocation->is_absent = is_graphs;
    if (allocator == ALLOCATOR_DEVICE) {
        allocation->home = context;
        context->bytes_allocated += size;
        peers_place(context, allocation->object);
        allocation->object->barred &= is_node ? ~(SimGpuSet)flags : SIM_ALL_GPUS;
    }
    if (allocator == ALLOCATOR_REGISTERED)
        mirror_open(allocation);
    if (allocator == ALLOCATOR_DEVICE && call->payload_size == size)
        sim_write(call->device->sim, allocation->object, 0, call->payload, size);
    allocation_send(allocation);
    unwritten_begin_managed(allocation);
    if (allocation->object->is_pooled)
        submit_claim(call, &allocate_work, allocation);
    call->results[0] = allocation->object->address;
    call->log->to = place_of(call->client, allocation->object->address);
    return cudaSuccess;
}

static cudaError_t check_freeable(const Call *call, const Allocation *allocation)
{
    uint64_t address = call->arguments->memory.address;
    bool is_for_host = call->arguments->memory.allocator == ALLOCATOR_PINNED;
    const char *pairs = "pair cudaMalloc with cudaFree, cudaMallocHost with cudaFreeHost, and "
                        "malloc with free";
    if (!allocation)
        return misuse(call, cudaErrorInvalidValue, pairs,
                      "%#" PRIx64 " is ordinary host memory, or no pointer at all", address);
    const SimObject *object = allocation->object;
    /* To free it again is a part of the same mistake as to use it. */
    if (object->freed)
        scheduler_run(call->client);
    if (object->freed && findings_has(sim_findings(call->device->sim), FINDING_USE_AFTER_FREE))
        return cudaErrorInvalidValue;
    if (object->freed || allocation->is_being_freed) {
        misuse(call, cudaErrorInvalidValue, "free each allocation once",
               "%s has been freed already", object->name);
        add_note(call->device, object->address,
                 object->freed ? object->freed_at : allocation->freed_at, "it was freed here");
        return cudaErrorInvalidValue;
    }
    if (allocation->virtual_memory || allocation->reserved_size)
        return misuse(call, cudaErrorInvalidValue,
                      "undo each step: cuMemUnmap, cuMemRelease and cuMemAddressFree",
                      "this call cannot free %s", object->name);
    if (!allocation->context)
        return misuse(call, cudaErrorInvalidValue, "free only what you allocated",
                      "%s is not this code's to free", object->name);
    if (is_for_host != (allocation->allocator == ALLOCATOR_PINNED) ||
        allocation->allocator == ALLOCATOR_REGISTERED)
        return misuse(call, cudaErrorInvalidValue, pairs, "this call cannot free %s", object->name);
    if (address != object->address)
        return misuse(call, cudaErrorInvalidValue,
                      "free the pointer that the allocation gave, unchanged",
                      "the pointer is %" PRId64 " bytes from the start of %s",
                      (int64_t)(address - object->address), object->name);
    return cudaSuccess;
}

static bool frees(const Node *node, const void *allocation)
{
    return node->task.type == &free_work && node->task.subject == allocation;
}

static cudaError_t free_in_node(Call *call, const Node *node, Allocation *allocation)
{
    if (!allocation->is_graphs)
        return misuse(call, cudaErrorInvalidValue, "free it with cudaFree, outside the graph",
                      "%s was not allocated by a graph", allocation->object->name);
    if (graph_search(node->graph, frees, allocation))
        return misuse(call, cudaErrorInvalidValue, "free each allocation once",
                      "the graph frees %s already", allocation->object->name);
    return submit_claim(call, &free_work, allocation);
}

/* For a free that is in no graph. */
static cudaError_t check_is_allocated(const Call *call, const Allocation *allocation)
{
    if (!allocation->is_graphs || allocation->awaits_free)
        return cudaSuccess;
    return misuse(call, cudaErrorInvalidValue,
                  "free it once for each launch of the graph: in the graph, or after it",
                  "%s is a graph's, and has been freed already or not yet allocated",
                  allocation->object->name);
}

static cudaError_t free_in_stream(Call *call, Allocation *allocation)
{
    const Node *node = handle_peek(call->client, call->arguments->memory.stream, HANDLE_NODE);
    if (node)
        return free_in_node(call, node, allocation);
    const Stream *stream = stream_find(call, call->arguments->memory.stream);
    if (!stream)
        return BAD_HANDLE;
    if (allocation->allocator == ALLOCATOR_MANAGED)
        return misuse(call, cudaErrorNotSupported, "free it with cudaFree",
                      "managed memory cannot be freed in a stream");
    if (stream->capture.graph && !allocation->is_graphs)
        return misuse(call, cudaErrorInvalidValue, "free it after the capture has ended",
                      "a graph can free only what a graph has allocated, which %s is not",
                      allocation->object->name);
    if (stream->capture.graph)
        return submit_claim(call, &free_work, allocation);
    cudaError_t error = check_is_allocated(call, allocation);
    if (error)
        return error;
    allocation->awaits_free = false;
    allocation->is_being_freed = !allocation->is_graphs;
    allocation->freed_at = call->at;
    return submit_claim(call, &free_work, allocation);
}

static cudaError_t finish_free(Call *call)
{
    Allocation *allocation = call->subject;
    allocation->awaits_free = false;
    give_back(call->device, allocation, call->at);
    return cudaSuccess;
}

/* cudaFree does not wait for the device if the memory is a pool's, which may hand it on at once. */
static cudaError_t free_pooled(Call *call)
{
    Allocation *allocation = call->subject;
    hazards_check_idle(call, allocation,
                       "is from a pool, so this does not wait for the work that still uses it",
                       "free it with cudaFreeAsync in that stream, or wait for the stream first");
    return finish_free(call);
}

cudaError_t serve_free(Call *call)
{
    uint64_t address = call->arguments->memory.address;
    Allocation *allocation;
    cudaError_t error = cudaSuccess;
    if (call->arguments->memory.allocator == ALLOCATOR_REGISTERED) {
        allocation = registered_allocation(call->client, address);
        if (!allocation || allocation->host_address != address)
            return misuse(call,
                          allocation || !address || sim_object_near(call->device->sim, address)
                              ? cudaErrorInvalidValue
                              : cudaErrorHostMemoryNotRegistered,
                          "pass the pointer that was given to cudaHostRegister",
                          "the memory is not registered");
    } else if (address) {
        const SimObject *object = sim_object_near(call->device->sim, address);
        allocation = object ? allocation_of(call->device, object) : NULL;
        error = check_freeable(call, allocation);
    } else {
        return call->arguments->memory.is_async ? cudaSuccess : capture_forbids(call, NULL);
    }
    if (error)
        return error;
    call->log->to = place_of(call->client, address);
    if (call->arguments->memory.is_async)
        return free_in_stream(call, allocation);
    call->subject = allocation;
    if ((error = capture_forbids(call, NULL)) || (error = check_is_allocated(call, allocation)))
        return error;
    if (allocation->object->is_pooled)
        return call_catch_up(call, free_pooled);
    if (call->arguments->memory.flags == FREE_WITHOUT_WAITING)
        return call_catch_up(call, finish_free);
    VectorClock users = {0};
    peers_add_users(allocation, &users);
    call_wait(call, &users, finish_free);
    vector_clear(&users);
    return cudaSuccess;
}

cudaError_t serve_memory_info(Call *call)
{
    call->results[0] = gpu_bytes_free(call->context);
    call->results[1] = call->device->options.sim.memory_limit;
    return cudaSuccess;
}

cudaError_t serve_locate(Call *call)
{
    uint64_t address = call->arguments->memory.address, wanted = call->arguments->memory.allocator;
    Allocation *allocation = registered_allocation(call->client, address);
    const SimObject *object =
        allocation ? allocation->object : sim_object_near(call->device->sim, address);
    uint64_t start = allocation ? allocation->host_address
                     : object   ? start_seen_from(object, address)
                                : 0;
    if (object && !object->freed && address - start < object->size && !sim_is_on_heap(object))
        allocation = allocation_of(call->device, object);

    Allocator found = allocation ? allocation->allocator : ALLOCATOR_NONE;
    if (wanted == ALLOCATOR_PINNED && found <= ALLOCATOR_DEVICE)
        return decline(call, PROBE_LOOKUP, cudaErrorInvalidValue,
                       "allocate it with cudaHostAlloc, or register it",
                       "the memory is not pinned");
    if (wanted == ALLOCATOR_MANAGED && found != ALLOCATOR_MANAGED)
        return misuse(call, cudaErrorInvalidValue, "allocate it with cudaMallocManaged",
                      "the memory is not managed");
    if (wanted == ALLOCATOR_MANAGED &&
        call->arguments->memory.size > page_round_up(object->size) - (address - start))
        return refuse(call, FINDING_OUT_OF_BOUNDS, cudaErrorInvalidValue, "the size is in bytes",
                      "the range runs past the end of %s, which has %zu bytes", object->name,
                      object->size);
    const SimMapping *mapping = allocation ? sim_mapping_at(object, address) : NULL;
    if (wanted == ALLOCATOR_DEVICE && (!allocation || (mapping && !mapping->readers)))
        return decline(call, PROBE_LOOKUP, cudaErrorSymbolNotFound, "check the result",
                       "the address is in no allocation");
    if (allocation)
        memcpy(call->results,
               (uint64_t[RESULT_COUNT]){found, address, start, object->size, allocation->flags,
                                        object->gpu},
               sizeof call->results);
    return cudaSuccess;
}

static WorkState prefetch(Work *work)
{
    timeline_time_prefetch(work, work->task.subject);
    return WORK_FINISHED;
}

static const WorkType prefetch_work = {prefetch, CALL_OTHER, .node_type = cudaGraphNodeTypeEmpty};

/* Managed memory is always in reach here, so all that this moves is the clock. */
cudaError_t serve_prefetch(Call *call)
{
    cudaError_t error = serve_locate(call);
    if (error)
        return error;
    Task task = task_of(call, &prefetch_work);
    const SimObject *object = sim_object_near(call->device->sim, call->arguments->memory.address);
    if (!object)
        return cudaErrorInvalidValue;
    Allocation *allocation = task.subject = allocation_of(call->device, object);
    bool to_gpu = call->arguments->memory.flags;
    if (call->device->options.keep_log && to_gpu && allocation->view &&
        !allocation_is_untouched(allocation))
        call->log->bytes = MIN(call->arguments->memory.size, object->size);
    return submit(call, call->arguments->memory.stream, &task, SUBMIT_PROMPT);
}
