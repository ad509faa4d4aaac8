/* A leak that grows. To leave memory for the program's end to free is common and harmless. It is
 * surely not meant when one line allocates again and again, and each allocation serves a kernel and
 * is never seen again once the next is made. */
#include "device/allocation.h"

enum { FEWEST_LOST = 8 };

typedef struct {
    const Allocation *latest;
    size_t lost, bytes;
} Site;

static Site *site_of(GArray *sites, const Allocation *allocation)
{
    for (guint i = 0; i < sites->len; i++)
        if (source_line_equal(g_array_index(sites, Site, i).latest->made_at, allocation->made_at))
            return &g_array_index(sites, Site, i);
    g_array_append_vals(sites, &(Site){.latest = allocation}, 1);
    return &g_array_index(sites, Site, sites->len - 1);
}

void leaks_review(Device *device, const GList *oldest_first)
{
    if (!device->options.sim.checks || device->options.owner_judges_outcomes)
        return;
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(Site));
    for (const GList *each = oldest_first; each; each = each->next) {
        const Allocation *allocation = each->data;
        if (!allocation->context || allocation->object->freed || !allocation->made_at.file ||
            allocation->allocator != ALLOCATOR_DEVICE || allocation->is_graphs)
            continue;
        Site *site = site_of(sites, allocation);
        const Allocation *before = site->latest;
        if (before != allocation && before->last_launch.threads &&
            before->last_named < allocation->made_in) {
            site->lost++;
            site->bytes += before->object->size;
        }
        site->latest = allocation;
    }
    for (guint i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        if (site->lost < FEWEST_LOST)
            continue;
        g_autofree char *bytes = g_format_size_full(site->bytes, G_FORMAT_SIZE_IEC_UNITS);
        device_warn(device,
                    finding_new(FINDING_LEAK, site->latest->made_at,
                                "call cudaFree when it has been used, or allocate it once, "
                                "outside the loop",
                                "%s is made anew while the last is still there: %zu of them, "
                                "%s in all, are never used again or freed",
                                site->latest->object->name, site->lost, bytes));
    }
}
