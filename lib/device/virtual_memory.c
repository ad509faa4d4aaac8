#include "device/virtual_memory.h"

#include "device/errors.h"
#include "device/hazards.h"
#include "device/peers.h"
#include "device/statement.h"

#include <inttypes.h>

enum { MAY_READ = 1, MAY_WRITE = 2 }; /* as in CUmemAccess_flags */

/* It lasts until it has been both released and unmapped. */
typedef struct VirtualMemory {
    Handle handle;
    Allocation *allocation;
    uint64_t references, mappings, flags;
} VirtualMemory;

typedef struct {
    SimObject *memory; /* NULL if nothing is mapped there */
    SimMapping mapping;
} Mapped;

static Mapped mapped_at(const Device *device, uint64_t address)
{
    SimObject *object = sim_object_near(device->sim, address);
    const SimMapping *mapping = object ? sim_mapping_at(object, address) : NULL;
    return mapping ? (Mapped){object, *mapping} : (Mapped){0};
}

static cudaError_t check_granules(const Call *call, uint64_t value, const char *what,
                                  cudaError_t error)
{
    if (value % MAPPING_GRANULE == 0)
        return cudaSuccess;
    return misuse(call, error, "round it up to what cuMemGetAllocationGranularity gives",
                  "the %s is not a multiple of %d bytes", what, MAPPING_GRANULE);
}

/* ---- Addresses ---- */

cudaError_t serve_reserve(Call *call)
{
    uint64_t size = call->arguments->mapping.size, alignment = call->arguments->mapping.offset;
    cudaError_t error = check_granules(call, size, "size", cudaErrorInvalidValue);
    if (error)
        return error;
    SimObject *object =
        sim_reserve(call->device->sim, size,
                    MAX(alignment, MAPPING_GRANULE) / MAPPING_GRANULE * MAPPING_GRANULE,
                    statement_name(call->device, call->at, "reservation"));
    if (!object)
        return decline(call, PROBE_CAPABILITY, cudaErrorMemoryAllocation, "reserve less",
                       "there is no range of %" PRIu64 " free addresses", size);
    Allocation *reservation = allocation_of(call->device, object);
    reservation->reserved_size = size;
    g_ptr_array_add(call->client->reservations, reservation);
    call->results[0] = object->address;
    return cudaSuccess;
}

/* The one that holds the whole of the call's range. NULL, with a finding, if there is none. */
static Allocation *find_reservation(const Call *call)
{
    const GPtrArray *all = call->client->reservations;
    uint64_t size = call->arguments->mapping.size;
    for (guint i = 0; i < all->len; i++) {
        Allocation *reservation = all->pdata[i];
        uint64_t offset = call->arguments->mapping.address - reservation->object->address;
        if (offset >= reservation->reserved_size)
            continue;
        if (size <= reservation->reserved_size - offset)
            return check_granules(call, offset, "address", cudaErrorInvalidValue) ? NULL
                                                                                  : reservation;
        misuse(call, cudaErrorInvalidValue,
               "reserve all that the array may grow to: addresses cost nothing",
               "the range is %" PRIu64 " bytes at offset %" PRIu64 " of %s, which has %zu", size,
               offset, reservation->object->name, reservation->reserved_size);
        return NULL;
    }
    misuse(call, cudaErrorInvalidValue,
           "use addresses from cuMemAddressReserve, before they are freed",
           "the address is in no reservation");
    return NULL;
}

static uint64_t end_of_range(const Call *call)
{
    return call->arguments->mapping.address + call->arguments->mapping.size;
}

/* The first mapping that has a part in the call's range, from this address on. */
static Mapped next_mapped(const Call *call, uint64_t address)
{
    Mapped found = {0};
    for (; !found.memory && address < end_of_range(call); address += MAPPING_GRANULE)
        found = mapped_at(call->device, address);
    return found;
}

static Mapped first_mapped(const Call *call)
{
    return next_mapped(call, call->arguments->mapping.address);
}

static Mapped mapped_after(const Call *call, Mapped mapped)
{
    return next_mapped(call, mapped.mapping.address + mapped.memory->size);
}

cudaError_t serve_unreserve(Call *call)
{
    Allocation *reservation = find_reservation(call);
    if (!reservation)
        return cudaErrorInvalidValue;
    if (call->arguments->mapping.size != reservation->reserved_size)
        return misuse(call, cudaErrorInvalidValue,
                      "pass the address and the size of the reservation",
                      "the range is only a part of %s", reservation->object->name);
    Mapped left = first_mapped(call);
    if (left.memory)
        return misuse(call, cudaErrorInvalidValue, "call cuMemUnmap first",
                      "%s is still mapped there", left.memory->name);
    g_ptr_array_remove(call->client->reservations, reservation);
    allocation_release(call->device, reservation, call->at);
    return cudaSuccess;
}

/* ---- Memory ---- */

cudaError_t serve_memory_create(Call *call)
{
    uint64_t size = call->arguments->mapping.size;
    GpuContext *home = gpu_context_at(call->client, call->arguments->mapping.gpu);
    cudaError_t error = check_granules(call, size, "size", cudaErrorInvalidValue);
    if (error)
        return error;
    const char *name = statement_name(call->device, call->at, "memory");
    SimObject *object = size && size <= gpu_bytes_free(home)
                            ? sim_allocate_unmapped(call->device->sim, size, name)
                            : NULL;
    if (!object)
        return out_of_memory(call, size);
    VirtualMemory *memory = handle_new(call->client, HANDLE_MEMORY, sizeof *memory, NULL, call->at);
    memory->references = 1;
    memory->flags = call->arguments->mapping.flags;
    memory->allocation = allocation_of(call->device, object);
    memory->allocation->virtual_memory = memory;
    memory->allocation->home = home;
    home->bytes_allocated += size;
    object->gpu = home->ordinal;
    call->results[0] = memory->handle.value;
    return cudaSuccess;
}

static VirtualMemory *find_memory(const Call *call)
{
    return handle_find(call, call->arguments->mapping.memory, HANDLE_MEMORY);
}

static void release_if_unused(const Call *call, const VirtualMemory *memory)
{
    if (!memory->references && !memory->mappings)
        allocation_release(call->device, memory->allocation, call->at);
}

cudaError_t serve_memory_release(Call *call)
{
    VirtualMemory *memory = find_memory(call);
    if (!memory)
        return cudaErrorInvalidValue;
    if (--memory->references == 0)
        handle_destroy(memory, call->at);
    release_if_unused(call, memory);
    return cudaSuccess;
}

static cudaError_t decline_unmapped(const Call *call)
{
    return decline(call, PROBE_LOOKUP, cudaErrorInvalidValue,
                   "pass an address that cuMemMap was given", "nothing is mapped at the address");
}

cudaError_t serve_memory_retain(Call *call)
{
    Mapped mapped = mapped_at(call->device, call->arguments->mapping.address);
    if (!mapped.memory)
        return decline_unmapped(call);
    VirtualMemory *memory = allocation_of(call->device, mapped.memory)->virtual_memory;
    memory->references++;
    memory->handle.is_destroyed = false;
    call->results[0] = memory->handle.value;
    return cudaSuccess;
}

cudaError_t serve_memory_ask(Call *call)
{
    const VirtualMemory *memory = find_memory(call);
    if (!memory)
        return cudaErrorInvalidValue;
    call->results[0] = memory->allocation->object->gpu;
    call->results[1] = memory->flags;
    return cudaSuccess;
}

/* ---- Mappings. Work that was queued before a change runs first, and finds them as they were ----
 */

static cudaError_t map(Call *call)
{
    VirtualMemory *memory = find_memory(call);
    if (!memory || !find_reservation(call))
        return cudaErrorInvalidValue;
    SimObject *object = memory->allocation->object;
    if (call->arguments->mapping.offset || call->arguments->mapping.size != object->size)
        return misuse(call, cudaErrorNotSupported,
                      "give an offset of 0 and the size that it was created with",
                      "%s has %zu bytes, and can only be mapped whole", object->name, object->size);
    Mapped earlier = first_mapped(call);
    if (earlier.memory)
        return misuse(call, cudaErrorInvalidValue,
                      "map it after the last, or call cuMemUnmap first",
                      "%s is mapped there already", earlier.memory->name);
    memory->mappings++;
    sim_map(call->device->sim, object, (SimMapping){.address = call->arguments->mapping.address});
    return cudaSuccess;
}

cudaError_t serve_map(Call *call)
{
    return call_catch_up(call, map);
}

/* How many bytes of the call's range are mapped; or UINT64_MAX, with a finding, if it cuts a
 * mapping. */
static uint64_t count_whole_mappings(const Call *call)
{
    uint64_t bytes = 0;
    for (Mapped each = first_mapped(call); each.memory; each = mapped_after(call, each)) {
        if (each.mapping.address < call->arguments->mapping.address ||
            each.mapping.address + each.memory->size > end_of_range(call)) {
            misuse(call, cudaErrorInvalidValue, "give the whole range that cuMemMap was given",
                   "the range has only a part of %s", each.memory->name);
            return UINT64_MAX;
        }
        bytes += each.memory->size;
    }
    return bytes;
}

static cudaError_t unmap(Call *call)
{
    const Allocation *reservation = find_reservation(call);
    if (!reservation || count_whole_mappings(call) == UINT64_MAX)
        return cudaErrorInvalidValue;
    for (Mapped each = first_mapped(call); each.memory; each = mapped_after(call, each)) {
        VirtualMemory *memory = allocation_of(call->device, each.memory)->virtual_memory;
        /* While it has another address, the work may be using that. */
        if (--memory->mappings == 0)
            hazards_check_idle(call, memory->allocation,
                               "is unmapped at once, and work may still be using it",
                               "wait for that work first: unlike cudaFree, this call does not");
        sim_unmap(call->device->sim, each.memory, each.mapping.address, reservation->object);
        release_if_unused(call, memory);
    }
    return cudaSuccess;
}

cudaError_t serve_unmap(Call *call)
{
    return call_catch_up(call, unmap);
}

static SimGpuSet named_gpu(const Call *call)
{
    return 1U << gpu_context_at(call->client, call->arguments->mapping.gpu)->ordinal;
}

static cudaError_t set_access(Call *call)
{
    uint64_t mapped = find_reservation(call) ? count_whole_mappings(call) : UINT64_MAX;
    if (mapped == UINT64_MAX)
        return cudaErrorInvalidValue;
    if (mapped != call->arguments->mapping.size)
        return misuse(call, cudaErrorInvalidValue, "give only the range that cuMemMap has filled",
                      "only %" PRIu64 " bytes of the range are mapped", mapped);
    SimGpuSet gpu = named_gpu(call);
    uint64_t flags = call->arguments->mapping.flags;
    for (Mapped each = first_mapped(call); each.memory; each = mapped_after(call, each)) {
        each.mapping.readers = (each.mapping.readers & ~gpu) | (flags & MAY_READ ? gpu : 0);
        each.mapping.writers = (each.mapping.writers & ~gpu) | (flags & MAY_WRITE ? gpu : 0);
        sim_map(call->device->sim, each.memory, each.mapping);
    }
    return cudaSuccess;
}

cudaError_t serve_set_access(Call *call)
{
    return call_catch_up(call, set_access);
}

cudaError_t serve_get_access(Call *call)
{
    Mapped mapped = mapped_at(call->device, call->arguments->mapping.address);
    if (!mapped.memory)
        return decline_unmapped(call);
    call->results[0] = (mapped.mapping.readers & named_gpu(call) ? MAY_READ : 0) |
                       (mapped.mapping.writers & named_gpu(call) ? MAY_WRITE : 0);
    return cudaSuccess;
}

/* ---- Transfers ---- */

uint64_t mapping_room(const Device *device, uint64_t address)
{
    Mapped mapped = mapped_at(device, address);
    return mapped.memory ? mapped.mapping.address + mapped.memory->size - address : UINT64_MAX;
}

cudaError_t mapping_check_place(const Call *call, const DevicePlace *place, const char *role,
                                bool is_written)
{
    const SimObject *object = place->object;
    if (!object || object->freed || object->barred != SIM_ALL_GPUS)
        return cudaSuccess;
    Mapped mapped = mapped_at(call->device, place->address);
    if (!mapped.memory)
        return refuse(call, FINDING_OUT_OF_BOUNDS, cudaErrorInvalidValue,
                      "check the size, and that cuMemMap has put memory there",
                      "its %s reaches byte %" PRId64 " of %s, where nothing is mapped", role,
                      (int64_t)place->offset, object->name);
    if (!mapped.mapping.readers)
        return misuse(call, cudaErrorInvalidValue, "call cuMemSetAccess after each cuMemMap",
                      "no device has access to its %s, %s, at this address", role, object->name);
    if (is_written && !mapped.mapping.writers)
        return misuse(call, cudaErrorInvalidValue, "give it CU_MEM_ACCESS_FLAGS_PROT_READWRITE",
                      "its %s, %s, is only for reading at this address", role, object->name);
    return cudaSuccess;
}

bool mapping_follow(const Work *transfer, DevicePlace *end)
{
    Device *device = transfer->client->device;
    const Task *task = &transfer->task;
    if (!end->object || end->object->barred != SIM_ALL_GPUS)
        return true;
    uint64_t room = mapping_room(device, end->address);
    if (room == UINT64_MAX) {
        device_report(device, finding_new(FINDING_OUT_OF_BOUNDS, task->at,
                                          "unmap it after the graph's last launch",
                                          "a graph runs this %s where nothing is mapped any more",
                                          task->name));
        return false;
    }
    if (transfer_span(task, end) > room) {
        device_report(device, finding_new(FINDING_UNSUPPORTED, task->at, "capture the graph again",
                                          "the simulator lacks %s", SEVERAL_MAPPINGS));
        device_stop(device, DEVICE_UNSUPPORTED);
        return false;
    }
    DevicePlace now = place_of(transfer->client, end->address);
    end->object = now.object;
    end->offset = now.offset;
    return true;
}
