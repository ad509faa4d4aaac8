#include "sim/memory.h"

#include "sim/bet/bet.h"
#include "sim/exec/undefined.h"
#include "sim/pages.h"
#include "sim/state.h"

#include <string.h>

enum { LARGEST_PADDING = 16 };
#define PAGE_COUNT (SIM_ADDRESS_SPAN >> PAGE_SHIFT)
/* An index that wraps below zero still lands in the device's range. */
#define FIRST_PAGE (PAGE_COUNT / 16)

static void object_free(void *data)
{
    Object *object = data;
    bet_forget(object);
    region_clear(&object->region);
    g_clear_pointer(&object->mappings, g_array_unref);
    g_free((char *)object->base.name);
    g_free(object);
}

void memory_init(Memory *memory)
{
    *memory = (Memory){.pages = g_new0(Object *, PAGE_COUNT),
                       .next_page = FIRST_PAGE,
                       .objects = g_ptr_array_new_with_free_func(object_free),
                       .incomplete = g_hash_table_new(NULL, NULL)};
}

void memory_clear(Memory *memory)
{
    g_free(memory->pages);
    g_ptr_array_unref(memory->objects);
    g_hash_table_unref(memory->incomplete);
    g_clear_pointer(&memory->mirrors, g_array_unref);
}

/* The next run of pages that hold nothing live, or 0. */
static size_t claim_pages(Memory *memory, size_t count)
{
    size_t run = 0;
    for (size_t tried = 0; run < count; tried++) {
        if (tried == 2 * PAGE_COUNT)
            return 0;
        if (memory->next_page == PAGE_COUNT) {
            memory->next_page = FIRST_PAGE;
            run = 0;
        }
        const Object *holder = memory->pages[memory->next_page++];
        run = holder && !holder->base.freed ? 0 : run + 1;
    }
    return memory->next_page - count;
}

Object *memory_allocate(Sim *sim, size_t size, void *backing, const char *name, size_t margin)
{
    Memory *memory = &sim->memory;
    if (size > SIM_ADDRESS_SPAN / 2 ||
        (!backing && size > sim->options.memory_limit - memory->in_use))
        return NULL;
    size_t count = (size >> PAGE_SHIFT) + 1 + 2 * margin;
    size_t first = claim_pages(memory, count);
    Region region;
    if (!first || !region_init(&region, size, backing, sim->tracks_undefined && !backing))
        return NULL;

    Object *object = g_new0(Object, 1);
    g_ptr_array_add(memory->objects, object);
    object->region = region;
    object->base = (SimObject){.space = PTX_GLOBAL,
                               .address = SIM_ADDRESS_BASE + ((first + margin) << PAGE_SHIFT),
                               .size = size,
                               .name = g_strdup(name),
                               .id = memory->objects->len,
                               .bytes = region.bytes};
    for (size_t page = first; page < first + count; page++)
        memory->pages[page] = object;
    if (region.defined)
        g_hash_table_add(memory->incomplete, object);
    if (!backing)
        memory->in_use += size;
    return object;
}

SimObject *sim_allocate_vast(Sim *sim, size_t size, void *backing, bool is_anonymous,
                             const char *name)
{
    /* An offset that overflows in a large array must not land in the next. */
    size_t margin = MAX(WIDE_MARGIN_PAGES, MIN(size, REACHABLE_BYTES) >> PAGE_SHIFT);
    Object *object = memory_allocate(sim, size, backing, name, margin);
    if (object)
        object->is_anonymous = is_anonymous;
    return (SimObject *)object;
}

SimObject *sim_allocate(Sim *sim, size_t size, void *backing, const char *name)
{
    uint64_t budget = sim->options.transfer_budget;
    return backing && budget && size > budget ? NULL
                                              : sim_allocate_vast(sim, size, backing, false, name);
}

Object *memory_allocate_small(Sim *sim, size_t size, const char *name)
{
    return memory_allocate(sim, size, NULL, name, 1);
}

static void drop_storage(Sim *sim, Object *object)
{
    if (!object->region.borrowed)
        sim->memory.in_use -= object->base.size;
    sim->memory.releases++;
    g_hash_table_remove(sim->memory.incomplete, object);
    bet_forget(object);
    region_clear(&object->region);
    object->base.bytes = NULL;
}

void sim_release(Sim *sim, SimObject *object, SourceLine at)
{
    if (sim->stage)
        return;
    if (object->freed)
        return;
    NOTIFY(&sim->observers, released, object);
    drop_storage(sim, (Object *)object);
    object->freed = true;
    object->freed_at = at;
}

void sim_track(Sim *sim, SimObject *object)
{
    region_init(&((Object *)object)->region, object->size, object->bytes, true);
    g_hash_table_add(sim->memory.incomplete, object);
}

void sim_rebind(Sim *sim, SimObject *object, void *backing)
{
    if (backing != object->bytes)
        memcpy(backing, object->bytes, object->size);
    drop_storage(sim, (Object *)object);
    region_init(&((Object *)object)->region, object->size, backing, false);
    object->bytes = backing;
}

size_t sim_memory_in_use(const Sim *sim)
{
    return sim->memory.in_use;
}

SimObject *sim_object_near(Sim *sim, uint64_t address)
{
    return (SimObject *)memory_object_near(&sim->memory, address);
}

static gboolean is_complete(void *key, void *value, void *data)
{
    (void)value;
    (void)data;
    Region *region = &((Object *)key)->region;
    region_extend_prefix(region);
    return region->defined_prefix == region->size;
}

void memory_note_defined(Memory *memory)
{
    g_hash_table_foreach_remove(memory->incomplete, is_complete, NULL);
}

bool sim_skipped_transfer(const Sim *sim)
{
    return sim->options.transfer_budget && sim->transferred > sim->options.transfer_budget;
}

static bool affords_transfer(Sim *sim, size_t size)
{
    sim->transferred += size;
    return !sim_skipped_transfer(sim);
}

static void write_bytes(SimObject *to, size_t offset, const void *from, size_t size)
{
    if (size)
        memmove(to->bytes + offset, from, size);
    region_define(&((Object *)to)->region, offset, size, false);
}

void sim_write(Sim *sim, SimObject *to, size_t offset, const void *from, size_t size)
{
    if (affords_transfer(sim, size))
        write_bytes(to, offset, from, size);
}

void sim_fill(Sim *sim, SimObject *to, size_t offset, uint8_t value, size_t size)
{
    const Object *object = (Object *)to;
    bool zeroes_all = !value && size == to->size, is_free = zeroes_all && object->is_anonymous;
    if (!is_free && !affords_transfer(sim, size))
        return;
    if (is_free || (zeroes_all && !object->region.borrowed))
        pages_zero(to->bytes, size);
    else
        memset(to->bytes + offset, value, size);
    region_define(&((Object *)to)->region, offset, size, false);
}

void sim_copy(Sim *sim, SimObject *to, size_t to_offset, const SimObject *from, size_t from_offset,
              size_t size)
{
    const Region *source = &((const Object *)from)->region;
    Region *target = &((Object *)to)->region;
    if (!affords_transfer(sim, size))
        return;
    if (!target->defined)
        sim_check_result(sim, from, from_offset, size);
    if (!target->defined || region_is_defined(source, from_offset, size)) {
        write_bytes(to, to_offset, from->bytes + from_offset, size);
        return;
    }
    memmove(to->bytes + to_offset, from->bytes + from_offset, size);
    for (size_t done = 0; done < size; done++) {
        size_t i = to_offset > from_offset ? size - 1 - done : done;
        if (region_is_defined(source, from_offset + i, 1))
            region_define(target, to_offset + i, 1, false);
        else
            region_undefine(target, to_offset + i, 1, region_origin(source, from_offset + i));
    }
    g_hash_table_add(sim->memory.incomplete, to);
}

static Origin stored_origin(const Region *region, size_t offset)
{
    return region_is_defined(region, offset, 1) ? ORIGIN_NONE : region_origin(region, offset);
}

/* Padding is shorter than the alignment that it serves, so something defined lies beside it. */
static bool is_padding(const Region *region, size_t offset)
{
    if (!(region->origins[offset] & ORIGIN_MAYBE_PADDING))
        return false;
    size_t begin = offset - offset % LARGEST_PADDING;
    for (size_t i = begin; i < MIN(begin + LARGEST_PADDING, region->size); i++)
        if (!stored_origin(region, i))
            return true;
    return false;
}

void sim_check_result(Sim *sim, const SimObject *object, size_t offset, size_t size)
{
    const Region *region = &((const Object *)object)->region;
    Origin reported = ORIGIN_NONE;
    for (size_t i = offset; region->origins && i < offset + size; i++) {
        Origin origin = region->origins[i] ? stored_origin(region, i) : ORIGIN_NONE;
        if (origin && origin != reported && !is_padding(region, i)) {
            undefined_report(sim->worker, origin, NULL, NULL);
            reported = origin;
        }
    }
}

SimByteState sim_byte_state(const Sim *sim, const SimObject *object, size_t offset)
{
    (void)sim;
    const Region *region = &((const Object *)object)->region;
    if (region_is_defined(region, offset, 1))
        return SIM_BYTE_DEFINED;
    Origin origin = origin_source(region_origin(region, offset));
    if (origin == ORIGIN_TAG)
        return SIM_BYTE_TAGGED;
    return origin ? SIM_BYTE_UNDEFINED : SIM_BYTE_UNWRITTEN;
}
