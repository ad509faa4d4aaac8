/* The host's mistakes with pinned and managed memory that cause no page fault: writing past the end
 * within the last page, and leaving a whole managed allocation unset for a kernel to read. */
#include "device/state.h"

#include <sys/mman.h>

enum { PATIENCE = 64 }; /* pieces of work for which an allocation that none uses is followed */

void unwatched_check_end(Device *device, const Block *block)
{
    const SimObject *object = block->object;
    if (!block->view || !block->is_programs || !device->options.sim.checks)
        return;
    size_t at = object->size;
    while (at < block->shared_size && block->view[at] == 0)
        at++;
    if (at == block->shared_size)
        return;
    Finding *finding = finding_new(
        FINDING_OUT_OF_BOUNDS, block->made_at,
        "the size is in bytes, n * sizeof(T), and the last index is n - 1",
        "the host has written past the end of %s, which has %zu bytes", object->name, object->size);
    finding->subject = (uintptr_t)object;
    findings_add(sim_findings(device->sim), finding);
}

void unset_begin(Device *device, Block *block)
{
    if (block->allocator != ALLOCATOR_MANAGED || block->backing || !device->options.sim.checks)
        return;
    sim_track(device->sim, block->object);
    block->unset_for = PATIENCE;
    g_ptr_array_add(device->unset, block);
}

void unset_end(Device *device, Block *block)
{
    if (!block->unset_for)
        return;
    sim_check_result(device->sim, block->object, 0, block->object->size);
    sim_rebind(device->sim, block->object, block->view);
    block->unset_for = 0;
    g_ptr_array_remove_fast(device->unset, block);
}

/* A page that nobody has touched does not exist yet. */
static bool is_untouched(const Block *block)
{
    size_t pages = block->shared_size / page_round_up(1);
    g_autofree uint8_t *exists = g_malloc(pages);
    bool has_none = mincore(block->view, block->shared_size, exists) == 0;
    for (size_t i = 0; i < pages; i++)
        has_none &= !(exists[i] & 1);
    return has_none;
}

void unset_review(Device *device)
{
    for (guint i = device->unset->len; i-- > 0;) {
        Block *block = device->unset->pdata[i];
        /* Once work has used it, it is guarded, and the guard ends this. */
        if (block->uses->len > 0)
            continue;
        if (block->unset_for > 1 && is_untouched(block))
            block->unset_for--;
        else
            unset_end(device, block);
    }
}
