#include "observers/proxy.h"

#include "observers/race_report.h"

enum { GRANULE = 16 };

typedef struct {
    Moment when;
    uint32_t site : 26, lane : 5, is_set : 1;
} Store;

GPtrArray *proxy_stores_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static Store *stores_of(GPtrArray *stores, const SimObject *object, bool creates)
{
    if (object->id >= stores->len)
        g_ptr_array_set_size(stores, (gint)object->id + 1);
    if (!stores->pdata[object->id] && creates)
        stores->pdata[object->id] = g_new0(Store, object->size / GRANULE + 1);
    return stores->pdata[object->id];
}

static void check_read(const Check *check, const Store *store, uint32_t offset, Moment now)
{
    const SimAccess *access = check->access;
    uint32_t lane = access->pending->lane;
    bool is_ordered =
        ordered_by_barriers(check->block, store->when, store->lane, now.warp, lane) ||
        ordered_by_view(check->block, VIEW_KNOWN, store->when, store->lane, now.warp, lane);
    /* With no order at all it is a race, and that is the finding. */
    if (!is_ordered || !g_hash_table_add(check->reported, (void *)access->site))
        return;
    Conflict conflict = {check,
                         {sim_kernel_site(access->warp->block->launch->kernel, store->site),
                          SIM_STORE, store->when.block,
                          store->when.warp * (uint32_t)LANES + store->lane, false, SIM_QUEUES},
                         {access->site, SIM_LOAD, now.block, now.warp * (uint32_t)LANES + lane,
                          true, access->pending->queue},
                         .byte = offset};
    sim_report(access->warp, race_report_unfenced(&conflict));
}

void proxy_check(GPtrArray *stores, const Check *check, Moment now)
{
    const SimAccess *access = check->access;
    bool writes = access->kind != SIM_LOAD;
    if (!writes && !(access->site->order & ORDER_ASYNC_PROXY))
        return;
    /* In practice a cp.async needs no fence, and CUTLASS gives it none. */
    Store *granules = stores_of(stores, access->object, writes && !access->pending);
    FOR_LANES_IN (lane, granules ? access->lanes : 0) {
        Store *store = &granules[access->offsets[lane] / GRANULE];
        if (writes)
            *store = (Store){now, access->site->index, lane, !access->pending};
        else if (store->is_set && !ordered_by_view(check->block, VIEW_PROXIED, store->when,
                                                   store->lane, now.warp, access->pending->lane))
            check_read(check, store, access->offsets[lane], now);
    }
}
