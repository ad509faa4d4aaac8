#include "sim/mirrors.h"

#include "sim/exec/access.h"

/* An address this close to a mirror, and in no other, has overrun it. */
enum { MARGIN = 4096 };

typedef struct {
    Object *object;
    uint64_t address;
    bool is_kept;
    SimFetchMirror *fetch;
    void *data;
} Mirror;

static Mirror *mirror_at(const Memory *memory, guint index)
{
    return &g_array_index(memory->mirrors, Mirror, index);
}

void sim_add_mirror(Sim *sim, SimObject *object, uint64_t host_address, SimFetchMirror *fetch,
                    void *data)
{
    Memory *memory = &sim->memory;
    if (!memory->mirrors)
        memory->mirrors = g_array_new(false, false, sizeof(Mirror));
    for (guint i = memory->mirrors->len; i-- > 0;)
        if (mirror_at(memory, i)->object->base.freed)
            g_array_remove_index(memory->mirrors, i);
    g_array_append_val(memory->mirrors,
                       ((Mirror){(Object *)object, host_address, false, fetch, data}));
}

void sim_keep_mirror(Sim *sim, const SimObject *object)
{
    for (guint i = 0; i < sim->memory.mirrors->len; i++)
        mirror_at(&sim->memory, i)->is_kept |= &mirror_at(&sim->memory, i)->object->base == object;
}

static const Mirror *mirror_near(const Memory *memory, uint64_t address)
{
    const Mirror *nearby = NULL;
    for (guint i = 0; memory->mirrors && i < memory->mirrors->len; i++) {
        const Mirror *mirror = mirror_at(memory, i);
        const SimObject *object = &mirror->object->base;
        if (!object->freed && address - mirror->address < object->size)
            return mirror;
        if (!object->freed && mirror->is_kept &&
            address + MARGIN - mirror->address < object->size + 2 * (size_t)MARGIN)
            nearby = mirror;
    }
    return nearby;
}

Object *memory_mirror_near(const Memory *memory, uint64_t address)
{
    const Mirror *mirror = mirror_near(memory, address);
    return mirror ? mirror->object : NULL;
}

bool place_in_mirror(const Warp *warp, uint64_t address, Place *place, uint64_t *base)
{
    const Mirror *mirror = mirror_near(&warp->worker->sim->memory, address);
    if (!mirror || !mirror->is_kept)
        return false;
    place->object = mirror->object;
    place->region = &mirror->object->region;
    *base = mirror->address;
    return true;
}

/* A bet, a dry run or a rehearsal gives way to the launch itself. */
bool place_in_fetched_mirror(Warp *warp, uint64_t address, Place *place, uint64_t *base)
{
    const Sim *sim = warp->worker->sim;
    const Mirror *mirror = mirror_near(&sim->memory, address);
    if (!mirror)
        return false;
    if (warp->worker->bet || sim->first_dry_object || sim->stage)
        warp_halt(warp, SIM_CANCELLED);
    else
        mirror->fetch(&mirror->object->base, mirror->data);
    return place_in_mirror(warp, address, place, base);
}
