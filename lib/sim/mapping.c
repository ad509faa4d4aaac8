/* Virtual memory. The pages of a mapping name the memory's one object, so what is known of its
 * bytes holds at each of their addresses. It is barred to every GPU, and each mapping says who may
 * enter. */
#include "sim/memory.h"
#include "sim/state.h"

SimObject *sim_reserve(Sim *sim, size_t size, size_t alignment, const char *name)
{
    if (size > SIM_ADDRESS_SPAN / 2 || alignment > SIM_ADDRESS_SPAN / 4)
        return NULL;
    /* The range is laid over the margins of an object of no bytes. */
    size_t half = ((size + alignment) >> PAGE_SHIFT) / 2 + 1;
    SimObject *reservation =
        (SimObject *)memory_allocate(sim, 0, NULL, name, half + WIDE_MARGIN_PAGES);
    if (!reservation)
        return NULL;
    uint64_t lowest = reservation->address - (half << PAGE_SHIFT);
    reservation->address = alignment ? (lowest + alignment - 1) / alignment * alignment : lowest;
    reservation->barred = SIM_ALL_GPUS;
    return reservation;
}

SimObject *sim_allocate_unmapped(Sim *sim, size_t size, const char *name)
{
    Object *object = memory_allocate_small(sim, size, name);
    if (!object)
        return NULL;
    object->base.barred = SIM_ALL_GPUS;
    object->mappings = g_array_new(false, false, sizeof(SimMapping));
    return &object->base;
}

const SimMapping *sim_mapping_at(const SimObject *object, uint64_t address)
{
    const GArray *mappings = ((const Object *)object)->mappings;
    for (guint i = 0; mappings && i < mappings->len; i++)
        if (address - g_array_index(mappings, SimMapping, i).address < object->size)
            return &g_array_index(mappings, SimMapping, i);
    return NULL;
}

static void point_pages(Memory *memory, uint64_t address, size_t size, SimObject *object)
{
    size_t first = (address - SIM_ADDRESS_BASE) >> PAGE_SHIFT;
    for (size_t page = first; page < first + (size >> PAGE_SHIFT); page++)
        memory->pages[page] = (Object *)object;
    memory->releases++;
}

static void remove_mapping(SimObject *memory, uint64_t address)
{
    GArray *mappings = ((Object *)memory)->mappings;
    const SimMapping *mapping = sim_mapping_at(memory, address);
    if (mapping)
        g_array_remove_index(mappings, (guint)(mapping - &g_array_index(mappings, SimMapping, 0)));
    if (mappings->len)
        memory->address = g_array_index(mappings, SimMapping, 0).address;
}

void sim_map(Sim *sim, SimObject *memory, SimMapping mapping)
{
    remove_mapping(memory, mapping.address);
    g_array_append_val(((Object *)memory)->mappings, mapping);
    memory->address = mapping.address;
    point_pages(&sim->memory, mapping.address, memory->size, memory);
}

void sim_unmap(Sim *sim, SimObject *memory, uint64_t address, SimObject *reservation)
{
    remove_mapping(memory, address);
    point_pages(&sim->memory, address, memory->size, reservation);
}
