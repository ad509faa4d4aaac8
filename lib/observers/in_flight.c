#include "observers/in_flight.h"

#include <string.h>

enum { ADDITIONS_BETWEEN_PRUNINGS = 256 };

void in_flight_add(GArray *list, const BlockOrder *block, const SimAccess *access, Moment when)
{
    AccessInFlight added = {.access = *access, .when = when};
    memcpy(added.offsets, access->offsets, sizeof added.offsets);
    added.access.offsets = NULL;
    added.access.stored = NULL;
    added.access.pending = NULL;
    g_array_append_val(list, added);
    /* A kernel that has only mbarriers would otherwise keep them all. */
    if (list->len >= ADDITIONS_BETWEEN_PRUNINGS && !(list->len & (list->len - 1)))
        in_flight_prune(list, block);
}

void in_flight_prune(GArray *list, const BlockOrder *block)
{
    View pool = {0};
    block_order_pool(block, &pool);
    guint kept = 0;
    for (guint i = 0; i < list->len; i++) {
        AccessInFlight *entry = &g_array_index(list, AccessInFlight, i);
        entry->access.lanes &= ~knowledge_covered_lanes(pool.of[VIEW_KNOWN], entry->when);
        if (entry->access.lanes)
            g_array_index(list, AccessInFlight, kept++) = *entry;
    }
    g_array_set_size(list, kept);
    view_clear(&pool);
}
