/* The calls that allocate and free memory, and that ask about it. */
#include "device/state.h"

#include <inttypes.h>
#include <string.h>

static cudaError_t out_of_memory(Device *device, const Call *call, uint64_t size)
{
    if (size > INT64_MAX)
        return misuse(device, call, cudaErrorMemoryAllocation,
                      "compute sizes in size_t: a product of ints overflows at 2 GiB",
                      "the size is negative, %" PRId64 " bytes", (int64_t)size);
    return decline(device, call, PROBE_CAPABILITY, cudaErrorMemoryAllocation,
                   "check the result; free what is no longer needed, or work in smaller pieces",
                   "there is no room for %" PRIu64 " bytes; the simulated device has %zu MiB", size,
                   device->options.sim.memory_limit >> 20);
}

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

static cudaError_t check_registration(Device *device, const Call *call)
{
    uint64_t address = call->arguments->memory.address, size = call->arguments->memory.size;
    if (!address || !size || sim_object_near(device->sim, address))
        return misuse(device, call, cudaErrorInvalidValue, "register memory from malloc or new",
                      "the range is empty, or is CUDA's own memory");
    for (guint i = 0; i < device->registered->len; i++) {
        const Block *block = device->registered->pdata[i];
        if (address < block->host_address + block->object->size &&
            block->host_address < address + size)
            return decline(device, call, PROBE_LOOKUP, cudaErrorHostMemoryAlreadyRegistered,
                           "register each range once", "the range is registered already");
    }
    return cudaSuccess;
}

/* To allocate or free in a stream waits for nothing outside it, and so is like a write of the
 * whole. A graph's allocation is made at once and kept, for each of its launches to use. */
static bool claim_in_stream(Device *device, const Call *call, Stream *stream, const Block *block)
{
    if (stream->capture.graph)
        return false;
    Work work = {.name = call->log.name, .at = call->log.at};
    Turn turn = {&work, stream, .clock = &stream->clock};
    Touch touch = {block->object, TOUCH_WRITE, .bytes = {0, block->object->size, NULL}};
    stream_enter(device, stream);
    perform(device, &turn, stream->lane);
    hazards_add(device, &turn, touch, false);
    stream_leave(device, stream);
    return true;
}

cudaError_t serve_allocate(Device *device, Call *call)
{
    static const char *const nouns[ALLOCATORS] = {[ALLOCATOR_DEVICE] = "allocation",
                                                  [ALLOCATOR_PINNED] = "pinned allocation",
                                                  [ALLOCATOR_MANAGED] = "managed allocation",
                                                  [ALLOCATOR_REGISTERED] = "registered memory"};
    const Arguments *arguments = call->arguments;
    uint64_t allocator = arguments->memory.allocator, size = arguments->memory.size;
    uint64_t flags = arguments->memory.flags;
    if (!are_valid_flags(allocator, flags))
        return misuse(device, call, cudaErrorInvalidValue, "leave the flags at their default",
                      "the flags are not valid");
    Stream *stream = stream_find(device, call, arguments->memory.stream);
    if (!stream)
        return BAD_HANDLE;
    cudaError_t error = arguments->memory.is_async ? 0 : capture_forbids(device, call, NULL);
    if (!error && allocator == ALLOCATOR_REGISTERED)
        error = check_registration(device, call);
    if (error || size == 0)
        return error;

    Block *block = block_allocate(device, allocator, size,
                                  statement_allocation(device, call->log.at, nouns[allocator]));
    if (!block)
        return out_of_memory(device, call, size);
    block->is_programs = true;
    block->made_at = call->log.at;
    block->flags = (uint32_t)flags;
    if (allocator == ALLOCATOR_REGISTERED) {
        block->host_address = arguments->memory.address;
        g_ptr_array_add(device->registered, block);
    }
    if (arguments->memory.is_async)
        claim_in_stream(device, call, stream, block);
    unset_begin(device, block);
    block_send(device, block);
    call->results[0] = block->object->address;
    call->log.to = place_of(device, block->object->address);
    call->log.bytes = size;
    return cudaSuccess;
}

static cudaError_t check_freeable(Device *device, const Call *call, const Block *block)
{
    uint64_t address = call->arguments->memory.address;
    bool is_for_host = call->arguments->memory.allocator == ALLOCATOR_PINNED;
    const char *pairs = "pair cudaMalloc with cudaFree, cudaMallocHost with cudaFreeHost, and "
                        "malloc with free";
    if (!block)
        return misuse(device, call, cudaErrorInvalidValue, pairs,
                      "%#" PRIx64 " is ordinary host memory, or no pointer at all", address);
    const SimObject *object = block->object;
    /* To free it again is a part of the same mistake as to use it. */
    if (object->freed && findings_has(sim_findings(device->sim), FINDING_USE_AFTER_FREE))
        return cudaErrorInvalidValue;
    if (object->freed) {
        misuse(device, call, cudaErrorInvalidValue, "free each allocation once",
               "%s has been freed already", object->name);
        add_note(device, object->address, object->freed_at, "it was freed here");
        return cudaErrorInvalidValue;
    }
    if (!block->is_programs)
        return misuse(device, call, cudaErrorInvalidValue, "free only what you allocated",
                      "%s is not this code's to free", object->name);
    if (is_for_host != (block->allocator == ALLOCATOR_PINNED) ||
        block->allocator == ALLOCATOR_REGISTERED)
        return misuse(device, call, cudaErrorInvalidValue, pairs, "this call cannot free %s",
                      object->name);
    if (address != object->address)
        return misuse(device, call, cudaErrorInvalidValue,
                      "free the pointer that the allocation gave, unchanged",
                      "the pointer is %" PRId64 " bytes from the start of %s",
                      (int64_t)(address - object->address), object->name);
    return cudaSuccess;
}

static cudaError_t free_in_stream(Device *device, Call *call, Block *block)
{
    Stream *stream = stream_find(device, call, call->arguments->memory.stream);
    if (stream && claim_in_stream(device, call, stream, block))
        block_release(device, block, call->log.at);
    return stream ? cudaSuccess : BAD_HANDLE;
}

cudaError_t serve_free(Device *device, Call *call)
{
    uint64_t address = call->arguments->memory.address;
    Block *block;
    cudaError_t error = cudaSuccess;
    if (call->arguments->memory.allocator == ALLOCATOR_REGISTERED) {
        block = registered_block(device, address);
        if (!block || block->host_address != address)
            return misuse(device, call, cudaErrorHostMemoryNotRegistered,
                          "pass the pointer that was given to cudaHostRegister",
                          "the memory is not registered");
    } else if (address) {
        const SimObject *object = sim_object_near(device->sim, address);
        block = object ? block_of(device, object) : NULL;
        error = check_freeable(device, call, block);
    } else {
        return cudaSuccess;
    }
    if (error)
        return error;
    call->log.to = place_of(device, address);
    if (call->arguments->memory.is_async)
        return free_in_stream(device, call, block);
    error = capture_forbids(device, call, NULL);
    if (!error)
        error = host_wait(device, &device->all);
    if (!error)
        block_release(device, block, call->log.at);
    return error;
}

cudaError_t serve_memory_info(Device *device, Call *call)
{
    size_t limit = device->options.sim.memory_limit;
    call->results[0] = limit - MIN(limit, sim_memory_in_use(device->sim));
    call->results[1] = limit;
    return cudaSuccess;
}

cudaError_t serve_locate(Device *device, Call *call)
{
    uint64_t address = call->arguments->memory.address, wanted = call->arguments->memory.allocator;
    Block *block = registered_block(device, address);
    if (block) {
        address += block->object->address - block->host_address;
        block->is_mapped = true;
    }
    const SimObject *object = sim_object_near(device->sim, address);
    if (object && !object->freed && address - object->address < object->size)
        block = block_of(device, object);

    Allocator found = block ? block->allocator : ALLOCATOR_NONE;
    if (wanted == ALLOCATOR_PINNED && found <= ALLOCATOR_DEVICE)
        return decline(device, call, PROBE_LOOKUP, cudaErrorInvalidValue,
                       "allocate it with cudaHostAlloc, or register it",
                       "the memory is not pinned");
    if (wanted == ALLOCATOR_MANAGED && found != ALLOCATOR_MANAGED)
        return misuse(device, call, cudaErrorInvalidValue, "allocate it with cudaMallocManaged",
                      "the memory is not managed");
    if (wanted == ALLOCATOR_DEVICE && !block)
        return decline(device, call, PROBE_LOOKUP, cudaErrorSymbolNotFound, "check the result",
                       "the address is in no allocation");
    if (block)
        memcpy(
            call->results,
            (uint64_t[RESULT_COUNT]){found, address, object->address, object->size, block->flags},
            sizeof call->results);
    return cudaSuccess;
}
