#include "observers/ordering.h"

#include <string.h>

/* A clock that has run out stands still just past every access, which orders them all. */
enum { LAST_TICK = (1 << 27) - 1, RECENT_FENCES = 256 };

typedef struct {
    uint32_t clock, barrier, warp_synced; /* as they were at the fence */
    uint32_t warp;
    LaneMask lanes;
    bool block_scope;
    Knowledge published; /* zero until a flag is written */
} Fence;

void ordering_init(Ordering *ordering)
{
    *ordering = (Ordering){
        .flags = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .fences = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
}

void ordering_reset(Ordering *ordering)
{
    g_hash_table_remove_all(ordering->flags);
    g_hash_table_remove_all(ordering->fences);
}

void ordering_clear(Ordering *ordering)
{
    g_hash_table_unref(ordering->flags);
    g_hash_table_unref(ordering->fences);
}

void block_order_clear(BlockOrder *block)
{
    for (size_t w = 0; w < G_N_ELEMENTS(block->warps); w++)
        g_free(block->warps[w].met);
}

void block_order_start(BlockOrder *block, uint32_t number, uint32_t warp_count)
{
    if (block->used_flags || block->met_partly) {
        block_order_clear(block);
        memset(block, 0, sizeof *block);
    }
    block->number = number;
    block->clock = block->barrier = 0;
    for (uint32_t w = 0; w < warp_count; w++)
        block->warps[w].synced = block->warps[w].partly_synced = 0;
}

static void learn(Knowledge *knowledge, Knowledge more)
{
    knowledge->latest = MAX(knowledge->latest, more.latest);
    knowledge->flags |= more.flags;
}

static uint32_t tick(BlockOrder *block)
{
    if (block->clock < LAST_TICK)
        return ++block->clock;
    return block->barrier = LAST_TICK + 1;
}

static Knowledge pooled(const WarpOrder *warp, LaneMask lanes)
{
    Knowledge all = {0};
    FOR_LANES_IN (lane, lanes)
        learn(&all, warp->knows[lane]);
    return all;
}

static void sync_lanes(BlockOrder *block, WarpOrder *warp, const SimSync *sync)
{
    uint32_t now = warp->partly_synced = tick(block);
    if (block->used_flags) {
        Knowledge all = pooled(warp, sync->lanes);
        FOR_LANES_IN (lane, sync->lanes)
            warp->knows[lane] = all;
    }
    if (sync->whole_warp) {
        warp->synced = now;
        return;
    }
    if (!warp->met)
        warp->met = g_malloc0_n(LANES, sizeof *warp->met);
    block->met_partly = true;
    uint32_t row[LANES] = {0};
    FOR_LANES_IN (member, sync->lanes)
        for (int lane = 0; lane < LANES; lane++)
            row[lane] = MAX(row[lane], warp->met[member][lane]);
    FOR_LANES_IN (member, sync->lanes)
        row[member] = now;
    FOR_LANES_IN (member, sync->lanes)
        memcpy(warp->met[member], row, sizeof row);
}

static void add_fence(Ordering *ordering, BlockOrder *block, const SimSync *sync)
{
    WarpOrder *warp = &block->warps[sync->warp->index];
    if (!block->fences) {
        block->fences = g_array_new(FALSE, FALSE, sizeof(Fence));
        g_hash_table_insert(ordering->fences, GUINT_TO_POINTER(block->number), block->fences);
    }
    block->used_flags = true;
    Fence fence = {.clock = tick(block),
                   .barrier = block->barrier,
                   .warp_synced = warp->partly_synced,
                   .warp = sync->warp->index,
                   .lanes = sync->lanes,
                   .block_scope = sync->block_scope};
    g_array_append_val(block->fences, fence);
    FOR_LANES_IN (lane, sync->lanes)
        warp->fence[lane] = block->fences->len;
}

/* Shared addresses and barrier numbers are the same in every block. */
static void *flag_key(const BlockOrder *block, uint64_t address, bool is_per_block)
{
    return GSIZE_TO_POINTER(is_per_block ? address * 31 + (((uint64_t)block->number + 1) << 46)
                                         : address);
}

static void *key_of_byte(const BlockOrder *block, const SimObject *object, uint32_t byte)
{
    return flag_key(block, (object->address + byte) / 4, object->space == PTX_SHARED);
}

static uint64_t flag_bit(const void *key)
{
    return UINT64_C(1) << ((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 58);
}

static void publish_fence(Fence *fence, Knowledge news)
{
    if (!fence->published.latest)
        fence->published.latest = news.latest;
    fence->published.flags |= news.flags;
}

/* Publishes this thread's fence, and any that a barrier has put before it. */
static void release(Ordering *ordering, BlockOrder *block, uint32_t index, uint32_t lane, void *key)
{
    const WarpOrder *warp = &block->warps[index];
    Fence *fences = (Fence *)block->fences->data;
    uint32_t count = block->fences->len;
    Knowledge news = {++ordering->publications, flag_bit(key)};
    if (warp->fence[lane])
        publish_fence(&fences[warp->fence[lane] - 1], news);
    for (uint32_t i = MAX(block->first_unpublished + RECENT_FENCES, count) - RECENT_FENCES;
         i < count; i++) {
        bool before_barrier = fences[i].clock < block->barrier;
        if (!fences[i].published.latest &&
            (before_barrier ||
             (fences[i].warp == index && fences[i].clock < warp->partly_synced))) {
            publish_fence(&fences[i], news);
            block->barrier_flags |= news.flags;
        }
        if (i == block->first_unpublished && fences[i].published.latest)
            block->first_unpublished++;
    }

    Knowledge *flag = g_hash_table_lookup(ordering->flags, key);
    if (!flag)
        g_hash_table_insert(ordering->flags, key, flag = g_new0(Knowledge, 1));
    news.flags |= block->barrier_flags;
    learn(flag, news);
    learn(flag, block->knows);
    learn(flag, warp->knows[lane]);
}

static void acquire(const Ordering *ordering, BlockOrder *block, uint32_t index, LaneMask lanes,
                    const void *key)
{
    const Knowledge *flag = g_hash_table_lookup(ordering->flags, key);
    if (!flag)
        return;
    block->used_flags = true;
    FOR_LANES_IN (lane, lanes)
        learn(&block->warps[index].knows[lane], *flag);
}

void ordering_sync(Ordering *ordering, BlockOrder *block, const SimSync *sync)
{
    uint32_t index = sync->warp->index;
    switch (sync->kind) {
    case SIM_SYNC_WARP:
        sync_lanes(block, &block->warps[index], sync);
        break;
    case SIM_SYNC_BLOCK:
        block->barrier = tick(block);
        for (size_t w = 0; block->used_flags && w < G_N_ELEMENTS(block->warps); w++)
            learn(&block->knows, pooled(&block->warps[w], ALL_LANES));
        break;
    case SIM_SYNC_FENCE:
        add_fence(ordering, block, sync);
        break;
    case SIM_SYNC_ARRIVE:
        add_fence(ordering, block, sync);
        FOR_LANES_IN (lane, sync->lanes)
            release(ordering, block, index, lane, flag_key(block, sync->key, true));
        break;
    case SIM_SYNC_WAIT:
        acquire(ordering, block, index, sync->lanes, flag_key(block, sync->key, true));
        break;
    }
}

void ordering_use_flag(Ordering *ordering, BlockOrder *block, const SimAccess *access)
{
    if (!block->fences && !g_hash_table_size(ordering->flags))
        return;
    /* A flag may be written whole and read in parts, or the other way round. */
    enum { WIDEST_FLAG = 16 };
    uint32_t index = access->warp->index;
    FOR_LANES_IN (lane, access->lanes) {
        for (uint32_t part = 0; part < MIN(access->size, WIDEST_FLAG); part += 4) {
            void *key = key_of_byte(block, access->object, access->offsets[lane] + part);
            if (access->kind != SIM_STORE)
                acquire(ordering, block, index, 1U << lane, key);
            if (access->kind != SIM_LOAD && block->fences)
                release(ordering, block, index, lane, key);
        }
    }
}

bool ordering_has_read_flag(const BlockOrder *block, const SimAccess *access, uint32_t lane,
                            uint32_t byte)
{
    uint64_t known = block->knows.flags | block->warps[access->warp->index].knows[lane].flags;
    return known & flag_bit(key_of_byte(block, access->object, byte));
}

static bool covers(const Fence *fence, Moment then, uint32_t then_lane)
{
    return then.clock < fence->barrier ||
           (then.warp == fence->warp &&
            (fence->lanes >> then_lane & 1 || then.clock < fence->warp_synced));
}

bool ordered_by_flags(const Ordering *ordering, const BlockOrder *block, Moment then,
                      uint32_t then_lane, uint32_t warp, uint32_t lane)
{
    Knowledge knows = block->knows;
    learn(&knows, block->warps[warp].knows[lane]);
    const GArray *list =
        knows.latest ? g_hash_table_lookup(ordering->fences, GUINT_TO_POINTER(then.block)) : NULL;
    if (!list)
        return false;
    const Fence *fences = (const Fence *)list->data;
    uint32_t first = 0;
    for (uint32_t end = list->len; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (fences[middle].clock > then.clock)
            end = middle;
        else
            first = middle + 1;
    }
    /* What a block-scope fence published reaches other blocks through a later, wider fence. */
    bool covered = false;
    for (const Fence *fence = fences + first; fence < fences + list->len; fence++) {
        if (!fence->published.latest || fence->published.latest > knows.latest ||
            !(fence->published.flags & knows.flags))
            continue;
        covered |= covers(fence, then, then_lane);
        if (covered && (!fence->block_scope || then.block == block->number))
            return true;
    }
    return false;
}
