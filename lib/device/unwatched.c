/* The host's mistakes with pinned and managed memory that cause no page fault: writing past the end
 * within the last page, and leaving a whole managed allocation unset for a kernel to read. */
#include "device/allocation.h"

#include <sys/mman.h>

enum { PATIENCE = 64 }; /* pieces of work for which an allocation that none uses is followed */

void unwatched_check_end(Device *device, const Allocation *allocation)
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

void unset_begin(Allocation *allocation)
{
    Device *device = allocation->context->client->device;
    if (allocation->allocator != ALLOCATOR_MANAGED || allocation->backing ||
        !device->options.sim.checks)
        return;
    sim_track(device->sim, allocation->object);
    allocation->unset_for = PATIENCE;
    g_ptr_array_add(allocation->sharer->shared.unset, allocation);
}

void unset_end(Allocation *allocation)
{
    if (!allocation->unset_for)
        return;
    Device *device = allocation->sharer->device;
    sim_check_result(device->sim, allocation->object, 0, allocation->object->size);
    sim_rebind(device->sim, allocation->object, allocation->view);
    allocation->unset_for = 0;
    g_ptr_array_remove_fast(allocation->sharer->shared.unset, allocation);
}

/* A page that nobody has touched does not exist yet. */
bool allocation_is_untouched(const Allocation *allocation)
{
    size_t pages = allocation->shared_size / page_round_up(1);
    g_autofree uint8_t *exists = g_malloc(pages);
    bool has_none = mincore(allocation->view, allocation->shared_size, exists) == 0;
    for (size_t i = 0; i < pages; i++)
        has_none &= !(exists[i] & 1);
    return has_none;
}

void unset_review(Client *client)
{
    for (guint i = client->shared.unset->len; i-- > 0;) {
        Allocation *allocation = client->shared.unset->pdata[i];
        /* Once work has used it, it is guarded, and the guard ends this. */
        if (allocation->uses->len > 0)
            continue;
        if (allocation->unset_for > 1 && allocation_is_untouched(allocation))
            allocation->unset_for--;
        else
            unset_end(allocation);
    }
}
