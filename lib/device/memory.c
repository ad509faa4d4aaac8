/* Allocations. Pinned and managed memory is a mapping that the child has at the object's own
 * address. Registered memory stays the child's, and kernels work on a mirror of it. */
#include "device/state.h"

#include <sys/mman.h>
#include <unistd.h>

/* Each takes a mapping or several on both sides, and Linux allows some 65,000. */
enum { MAX_SHARED_BLOCKS = 16384 };

size_t page_round_up(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (size + page - 1) / page * page;
}

static Block *block_new(void)
{
    Block *block = g_new(Block, 1);
    *block = (Block){
        .allocator = ALLOCATOR_DEVICE, .uses = g_ptr_array_new_with_free_func(use_free), .fd = -1};
    return block;
}

Block *block_of(Device *device, const SimObject *object)
{
    Block *block = g_hash_table_lookup(device->blocks, object);
    if (!block) {
        block = block_new();
        block->object = (SimObject *)object;
        g_hash_table_insert(device->blocks, block->object, block);
    }
    return block;
}

static void drop_storage(Block *block)
{
    if (block->view)
        munmap(block->view, block->shared_size);
    if (block->fd >= 0)
        close(block->fd);
    block->view = NULL;
    block->fd = -1;
    g_clear_pointer(&block->backing, g_free);
}

void block_free(void *data)
{
    Block *block = data;
    drop_storage(block);
    g_ptr_array_unref(block->uses);
    g_free(block);
}

void *block_share(Device *device, Block *block, size_t size, Allocator allocator)
{
    size_t room = device->options.sim.memory_limit - device->shared_bytes;
    if (size > room || page_round_up(size) > room || device->shared_count == MAX_SHARED_BLOCKS)
        return NULL;
    block->shared_size = page_round_up(MAX(size, 1));
    if (allocator != ALLOCATOR_REGISTERED &&
        !(block->view = shared_memory_new(block->shared_size, &block->fd)))
        return NULL;
    if (!block->view || (allocator == ALLOCATOR_MANAGED && device->options.keep_log))
        block->backing = g_malloc0(block->shared_size);
    block->allocator = allocator;
    device->shared_bytes += block->shared_size;
    device->shared_count++;
    return block->backing ? block->backing : block->view;
}

void block_send(Device *device, Block *block)
{
    if (block->fd < 0)
        return;
    Notice notice = {NOTICE_MAP, .values = {block->object->address, block->shared_size}};
    child_notify(device, &notice, block->fd);
    close(block->fd);
    block->fd = -1;
    guard_watch(device, block);
}

Block *block_allocate(Device *device, Allocator allocator, size_t size, const char *name)
{
    Block *block = block_new();
    bool is_shared = allocator != ALLOCATOR_DEVICE;
    void *backing = is_shared ? block_share(device, block, size, allocator) : NULL;
    if (size <= device->options.sim.memory_limit && (backing || !is_shared))
        block->object = sim_allocate(device->sim, size, backing, name);
    if (!block->object) {
        block_free(block);
        return NULL;
    }
    g_hash_table_insert(device->blocks, block->object, block);
    return block;
}

SimObject *device_allocate_pinned(Device *device, size_t size, const char *name)
{
    Block *block = block_allocate(device, ALLOCATOR_PINNED, size, name);
    return block ? block->object : NULL;
}

void block_release(Device *device, Block *block, SourceLine at)
{
    unset_end(device, block);
    unwatched_check_end(device, block);
    sim_release(device->sim, block->object, at);
    g_ptr_array_set_size(block->uses, 0);
    if (block->allocator == ALLOCATOR_DEVICE)
        return;
    Notice notice = {NOTICE_UNMAP, .values = {block->object->address, block->shared_size}};
    if (block->view)
        child_notify(device, &notice, -1);
    g_ptr_array_remove(device->registered, block);
    g_ptr_array_remove(device->watched, block);
    g_ptr_array_remove(device->on_host, block);
    device->shared_bytes -= block->shared_size;
    device->shared_count--;
    drop_storage(block);
}

void memory_reset(Device *device, SourceLine at)
{
    GHashTableIter blocks;
    g_hash_table_iter_init(&blocks, device->blocks);
    for (Block *block; g_hash_table_iter_next(&blocks, NULL, (void **)&block);)
        if (block->is_programs && !block->object->freed)
            block_release(device, block, at);
}

void memory_check_ends(Device *device)
{
    GHashTableIter blocks;
    g_hash_table_iter_init(&blocks, device->blocks);
    for (Block *block; g_hash_table_iter_next(&blocks, NULL, (void **)&block);)
        unwatched_check_end(device, block);
}

Block *registered_block(const Device *device, uint64_t address)
{
    for (guint i = 0; i < device->registered->len; i++) {
        Block *block = device->registered->pdata[i];
        if (address - block->host_address < block->object->size)
            return block;
    }
    return NULL;
}

DevicePlace place_of(Device *device, uint64_t address)
{
    static const DeviceMemoryKind kinds[ALLOCATORS] = {[ALLOCATOR_DEVICE] = MEMORY_DEVICE,
                                                       [ALLOCATOR_PINNED] = MEMORY_PINNED,
                                                       [ALLOCATOR_MANAGED] = MEMORY_MANAGED};
    SimObject *object = sim_object_near(device->sim, address);
    if (!object) {
        bool is_registered = registered_block(device, address);
        return (DevicePlace){is_registered ? MEMORY_PINNED : MEMORY_PAGEABLE, .address = address};
    }
    const Block *block = block_of(device, object);
    size_t offset = address - object->address;
    if (block->allocator == ALLOCATOR_REGISTERED)
        return (DevicePlace){MEMORY_PINNED, .address = block->host_address + offset};
    return (DevicePlace){kinds[block->allocator], object, offset, .address = address};
}
