#include "sim/exec/heap.h"

#include "sim/runtime_calls.h"

/* No more than a GPU's heap takes, where even one block cannot have all of it. */
static size_t heap_cost(size_t size)
{
    enum { HEADER = 16, SMALLEST = 64 };
    return MAX(align_up(size, HEADER) + HEADER, SMALLEST);
}

bool sim_is_on_heap(const SimObject *object)
{
    return ((const Object *)object)->on_heap;
}

uint64_t heap_allocate(Warp *warp, const Op *op, size_t size)
{
    Sim *sim = warp->worker->sim;
    g_autofree char *name =
        g_strdup_printf("the memory from malloc on line %u", op->site->line.line);
    Limits *limits = &sim->limits[warp->worker->launch->gpu];
    limits->heap_is_fixed = true;
    Object *object = size <= limits->heap && limits->heap_used + heap_cost(size) <= limits->heap
                         ? memory_allocate_small(sim, size, name)
                         : NULL;
    if (!object) {
        sim->failed_malloc = op->site->line;
        return 0;
    }
    object->on_heap = true;
    object->base.gpu = warp->worker->launch->gpu;
    limits->heap_used += heap_cost(size);
    return object->base.address;
}

void heap_free(Warp *warp, const Op *op, uint32_t lane, uint64_t address)
{
    Sim *sim = warp->worker->sim;
    Object *object = memory_object_near(&sim->memory, address);
    if (!address)
        return;
    if (!object || !object->on_heap || object->base.address != address) {
        warp_report(warp, 1U << lane,
                    finding_new(FINDING_INVALID_POINTER, op->site->line,
                                "In a kernel, free takes only what malloc gave in a kernel.",
                                "frees a pointer that did not come from malloc"));
    } else if (object->base.freed) {
        warp_report(warp, 1U << lane,
                    finding_new(FINDING_USE_AFTER_FREE, op->site->line,
                                "Let one thread free it, once.", "frees %s a second time",
                                object->base.name));
    } else {
        Limits *limits = &sim->limits[object->base.gpu];
        limits->heap_used -= MIN(limits->heap_used, heap_cost(object->base.size));
        /* A dry run can give back only what it took. */
        if (object->base.id >= sim->first_dry_object)
            sim_release(sim, &object->base, op->site->line);
    }
}
