#include "device/allocation.h"

#include "device/hazards.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each takes a mapping or several on both sides, and Linux allows some 65,000. */
enum { MAX_SHARED = 16384 };

size_t page_round_up(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (size + page - 1) / page * page;
}

static Allocation *blank(void)
{
    Allocation *allocation = g_new(Allocation, 1);
    *allocation = (Allocation){
        .allocator = ALLOCATOR_DEVICE, .uses = g_ptr_array_new_with_free_func(use_free), .fd = -1};
    return allocation;
}

Allocation *allocation_of(Device *device, const SimObject *object)
{
    Allocation *allocation = g_hash_table_lookup(device->allocations, object);
    if (!allocation) {
        allocation = blank();
        allocation->object = (SimObject *)object;
        g_hash_table_insert(device->allocations, allocation->object, allocation);
    }
    return allocation;
}

static void drop_storage(Allocation *allocation)
{
    if (allocation->view)
        munmap(allocation->view, allocation->shared_size);
    if (allocation->fd >= 0)
        close(allocation->fd);
    allocation->view = NULL;
    allocation->fd = -1;
    g_clear_pointer(&allocation->backing, g_free);
}

void allocation_free(void *data)
{
    Allocation *allocation = data;
    drop_storage(allocation);
    g_ptr_array_unref(allocation->uses);
    g_free(allocation);
}

void *allocation_share(Client *client, Allocation *allocation, size_t size, Allocator allocator)
{
    const DeviceOptions *options = &client->device->options;
    SharedMemory *shared = &client->shared;
    size_t room = options->sim.memory_limit - shared->bytes;
    if (size > room || page_round_up(size) > room ||
        shared->mapped->len + shared->registered->len == MAX_SHARED)
        return NULL;
    allocation->shared_size = page_round_up(MAX(size, 1));
    if (allocator != ALLOCATOR_REGISTERED &&
        !(allocation->view = shared_memory_new(allocation->shared_size, &allocation->fd)))
        return NULL;
    if ((!allocation->view || (allocator == ALLOCATOR_MANAGED && options->counts_host_reads)) &&
        !(allocation->backing = g_try_malloc0(allocation->shared_size)))
        return NULL;
    allocation->allocator = allocator;
    allocation->sharer = client;
    return allocation->backing ? allocation->backing : allocation->view;
}

void allocation_send(Allocation *allocation)
{
    Client *client = allocation->sharer;
    if (!client)
        return;
    SharedMemory *shared = &client->shared;
    g_ptr_array_add(allocation->view ? shared->mapped : shared->registered, allocation);
    shared->bytes += allocation->shared_size;
    ring_revoke_permits(client);
    if (!allocation->view)
        return;
    Notice notice = {NOTICE_MAP, .values = {allocation->object->address, allocation->shared_size}};
    channel_notify(client_listener(client), &notice, NULL, allocation->fd);
    close(allocation->fd);
    allocation->fd = -1;
    guard_watch(allocation);
}

Allocation *allocation_new(Client *client, Allocator allocator, size_t size, const char *name)
{
    Device *device = client->device;
    Allocation *allocation = blank();
    bool is_shared = allocator != ALLOCATOR_DEVICE;
    void *backing = is_shared ? allocation_share(client, allocation, size, allocator) : NULL;
    if (size <= device->options.sim.memory_limit && (backing || !is_shared))
        allocation->object = sim_allocate(device->sim, size, backing, name);
    if (!allocation->object) {
        allocation_free(allocation);
        return NULL;
    }
    g_hash_table_insert(device->allocations, allocation->object, allocation);
    return allocation;
}

/* The host can write past the end of pinned or managed memory with no fault, within its last page.
 */
static void check_end(Device *device, const Allocation *allocation)
{
    const SimObject *object = allocation->object;
    if (!allocation->view || !allocation->context || !device->options.sim.checks)
        return;
    size_t at = object->size;
    while (at < allocation->shared_size && allocation->view[at] == 0)
        at++;
    if (at == allocation->shared_size)
        return;
    Finding *finding = finding_new(
        FINDING_OUT_OF_BOUNDS, allocation->made_at,
        "the size is in bytes, n * sizeof(T), and the last index is n - 1",
        "the host has written past the end of %s, which has %zu bytes", object->name, object->size);
    finding->subject = (uintptr_t)object;
    device_report(device, finding);
}

void allocation_release(Device *device, Allocation *allocation, SourceLine at)
{
    if (allocation->object->freed)
        return;
    unwritten_end_managed(allocation);
    check_end(device, allocation);
    if (allocation->home && (allocation->context || allocation->virtual_memory))
        allocation->home->bytes_allocated -= allocation->object->size;
    sim_release(device->sim, allocation->object, at);
    g_ptr_array_set_size(allocation->uses, 0);
    if (!allocation->sharer)
        return;
    SharedMemory *shared = &allocation->sharer->shared;
    if (allocation->view)
        client_order(allocation->sharer,
                     (Notice){NOTICE_UNMAP,
                              .values = {allocation->object->address, allocation->shared_size}});
    g_ptr_array_remove(shared->mapped, allocation);
    g_ptr_array_remove(shared->registered, allocation);
    g_ptr_array_remove(shared->watched, allocation);
    g_ptr_array_remove(shared->on_host, allocation);
    shared->bytes -= allocation->shared_size;
    drop_storage(allocation);
}

static int by_age(const void *a, const void *b)
{
    return (int)((const Allocation *)a)->object->id - (int)((const Allocation *)b)->object->id;
}

static GList *oldest_first(const Device *device)
{
    return g_list_sort(g_hash_table_get_values(device->allocations), by_age);
}

void allocations_reset(const GpuContext *context, uint64_t made_under, SourceLine at)
{
    Device *device = context->client->device;
    g_autoptr(GList) all = oldest_first(device);
    leaks_review(device, all);
    for (const GList *each = all; each; each = each->next) {
        Allocation *allocation = each->data;
        bool outlives_context = allocation->object->is_pooled && !allocation->is_graphs;
        if (allocation->context == context && !outlives_context &&
            (made_under == ANY_CONTEXT || allocation->made_under == made_under))
            allocation_release(device, allocation, at);
    }
}

void allocations_review(Device *device)
{
    g_autoptr(GList) all = oldest_first(device);
    leaks_review(device, all);
    for (const GList *each = all; each; each = each->next)
        check_end(device, each->data);
}

Allocation *registered_allocation(const Client *client, uint64_t address)
{
    for (guint i = 0; i < client->shared.registered->len; i++) {
        Allocation *allocation = client->shared.registered->pdata[i];
        if (address - allocation->host_address < allocation->object->size)
            return allocation;
    }
    return NULL;
}

uint64_t start_seen_from(const SimObject *object, uint64_t address)
{
    const SimMapping *mapping = sim_mapping_at(object, address);
    return mapping ? mapping->address : object->address;
}

DevicePlace place_of(const Client *client, uint64_t address)
{
    static const DeviceMemoryKind kinds[ALLOCATORS] = {[ALLOCATOR_DEVICE] = MEMORY_DEVICE,
                                                       [ALLOCATOR_PINNED] = MEMORY_PINNED,
                                                       [ALLOCATOR_MANAGED] = MEMORY_MANAGED};
    SimObject *object = sim_object_near(client->device->sim, address);
    if (!object) {
        bool is_registered = registered_allocation(client, address);
        return (DevicePlace){is_registered ? MEMORY_PINNED : MEMORY_PAGEABLE, .address = address};
    }
    const Allocation *allocation = allocation_of(client->device, object);
    size_t offset = address - start_seen_from(object, address);
    if (allocation->allocator == ALLOCATOR_REGISTERED)
        return (DevicePlace){MEMORY_PINNED, .address = allocation->host_address + offset};
    return (DevicePlace){kinds[allocation->allocator], object, offset, .address = address};
}

Allocation *task_next_allocation(Device *device, const Task *task, size_t *next)
{
    uint64_t ends[] = {task->to.address, task->from.address}, word;
    size_t size = sizeof ends;
    const uint8_t *words = task->type == &launch_work || task->type == &library_work
                               ? g_bytes_get_data(task->payload, &size)
                               : (void *)ends;
    while (*next + sizeof word <= size) {
        memcpy(&word, words + *next, sizeof word);
        *next += sizeof word;
        const SimObject *object = sim_object_near(device->sim, word);
        if (object && word - object->address < object->size)
            return allocation_of(device, object);
    }
    return NULL;
}

void allocations_note_task(const Call *call, const Task *task)
{
    const uint32_t *grid = task->arguments.launch.grid, *block = task->arguments.launch.block;
    size_t next = 0;
    for (Allocation *allocation; (allocation = task_next_allocation(call->device, task, &next));) {
        allocation->last_named = call->client->calls;
        allocation->is_copied_to |= allocation->object == task->to.object;
        if (task->type != &launch_work)
            continue;
        uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
        uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
        allocation->last_launch = (LaunchShape){task->at, threads * blocks, threads,
                                                threads == block[0] && blocks == grid[0]};
    }
}
