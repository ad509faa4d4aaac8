#include "observers/ordering.h"

#include <string.h>

/* A clock that has run out stands still just past every access, which orders them all. */
enum { LAST_TICK = (1 << 27) - 1 };

/* Knowledge has keys for each block: one a warp, one for its writes to flags, and one for all. */
enum { SIGNALS = LANES, WHOLE_BLOCK = 2 * LANES, KEYS_PER_BLOCK = 4 * LANES };

/* A named barrier, an mbarrier or a cluster's barrier. */
typedef struct {
    View gathering, ended; /* what those who arrived knew: so far, and when the last phase ended */
    uint32_t count;        /* of phases that have ended */
    uint32_t waited;       /* a bit for each warp that has waited since */
    uint32_t agent;        /* of the operations that count their bytes here, or 0 */
} Phases;

static uint64_t key_of(uint32_t block, uint32_t which)
{
    return (uint64_t)block * KEYS_PER_BLOCK + which;
}

bool knowledge_covers(const Knowledge *knowledge, Moment then, uint32_t then_lane)
{
    return knowledge &&
           (then.clock < knowledge_clocks(knowledge, key_of(then.block, WHOLE_BLOCK))[0] ||
            then.clock < knowledge_clocks(knowledge, key_of(then.block, then.warp))[then_lane]);
}

LaneMask knowledge_covered_lanes(const Knowledge *knowledge, Moment then)
{
    if (then.clock < knowledge_clocks(knowledge, key_of(then.block, WHOLE_BLOCK))[0])
        return ALL_LANES;
    const uint32_t *clocks = knowledge_clocks(knowledge, key_of(then.block, then.warp));
    LaneMask lanes = 0;
    FOR_LANES (lane)
        lanes |= (LaneMask)(then.clock < clocks[lane]) << lane;
    return lanes;
}

bool knowledge_has_signal(const Knowledge *knowledge, Moment then, uint32_t then_lane,
                          bool or_later)
{
    uint32_t clock =
        knowledge_clocks(knowledge, key_of(then.block, SIGNALS + then.warp))[then_lane];
    return or_later ? clock > then.clock : clock == then.clock + 1U;
}

/* ---- Set-up ---- */

static void flag_free(void *knowledge)
{
    knowledge_clear(knowledge);
    g_free(knowledge);
}

static GHashTable *flags_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, flag_free);
}

void ordering_init(Ordering *ordering)
{
    *ordering =
        (Ordering){.flags = flags_new(), .agents = g_array_new(FALSE, FALSE, sizeof(Agent))};
}

void ordering_reset(Ordering *ordering)
{
    g_hash_table_remove_all(ordering->flags);
    g_array_set_size(ordering->agents, 0);
    knowledge_clear(&ordering->grid_barrier);
    ordering->grid_arrivals = 0;
    ordering->has_flags = ordering->has_narrow_fence = false;
}

void ordering_clear(Ordering *ordering)
{
    g_hash_table_unref(ordering->flags);
    g_array_unref(ordering->agents);
    knowledge_clear(&ordering->grid_barrier);
}

void block_order_clear(BlockOrder *block)
{
    for (WarpOrder *warp = block->warps; warp < block->warps + G_N_ELEMENTS(block->warps); warp++) {
        g_free(warp->met);
        warp_views_clear(&warp->views);
        g_free(warp->views.groups);
    }
    view_clear(&block->view);
    g_clear_pointer(&block->block_flags, g_hash_table_unref);
    g_clear_pointer(&block->cluster_flags, g_hash_table_unref);
    g_clear_pointer(&block->phases, g_hash_table_unref);
}

void block_order_start(BlockOrder *block, const SimBlock *started, BlockOrder *leader)
{
    if (block->has_views || block->met_partly || block->cluster_flags || block->phases) {
        block_order_clear(block);
        memset(block, 0, sizeof *block);
    }
    block->number = (uint32_t)started->number;
    block->clock = block->barrier = 0;
    block->leader = leader;
    block->next_scope = started->cluster_size > 1 ? SIM_SCOPE_CLUSTER : SIM_SCOPE_DEVICE;
    for (uint64_t w = 0; w < sim_warps_per_block(started->launch); w++)
        block->warps[w].synced = block->warps[w].partly_synced = 0;
}

/* ---- Views ---- */

static uint32_t tick(BlockOrder *block)
{
    if (block->clock < LAST_TICK)
        return ++block->clock;
    return block->barrier = LAST_TICK + 1;
}

static View view_of_lanes(const BlockOrder *block, uint32_t warp, LaneMask lanes)
{
    View view = {0};
    view_add(&view, &block->view);
    warp_views_pool(&block->warps[warp].views, lanes, &view);
    return view;
}

/* Takes the view. */
static void learn(BlockOrder *block, uint32_t warp, LaneMask lanes, View *more)
{
    block->has_views = true;
    warp_views_learn(&block->warps[warp].views, lanes, more);
    view_clear(more);
}

/* Adds what the lanes have done themselves, and what barriers have put before that. */
static void note_own_past(BlockOrder *block, uint32_t index, LaneMask lanes, Knowledge **knowledge)
{
    const WarpOrder *warp = &block->warps[index];
    uint32_t now = tick(block);
    uint32_t clocks[LANES];
    FOR_LANES (lane)
        clocks[lane] = lanes >> lane & 1 ? now : warp->synced;
    FOR_LANES_IN (member, warp->met ? lanes : 0)
        FOR_LANES (lane)
            clocks[lane] = MAX(clocks[lane], warp->met[member][lane]);
    knowledge_note(knowledge, key_of(block->number, index), clocks);
    if (block->barrier > knowledge_clocks(*knowledge, key_of(block->number, WHOLE_BLOCK))[0])
        knowledge_note_lanes(knowledge, key_of(block->number, WHOLE_BLOCK), 1, block->barrier);
}

void block_order_publish(BlockOrder *block, uint32_t warp, LaneMask lanes, Knowledge **knowledge)
{
    View view = view_of_lanes(block, warp, lanes);
    for (ViewPart part = VIEW_KNOWN; part < VIEW_RELEASED; part++)
        knowledge_add(knowledge, view.of[part]);
    note_own_past(block, warp, lanes, knowledge);
    view_clear(&view);
}

void block_order_pool(const BlockOrder *block, View *pool)
{
    view_add(pool, &block->view);
    for (size_t w = 0; w < G_N_ELEMENTS(block->warps); w++)
        if (block->warps[w].views.count)
            warp_views_pool(&block->warps[w].views, ALL_LANES, pool);
}

#define FOR_SCOPES_UP_TO(scope, block, widest)                \
    for (SimScope scope = SIM_SCOPE_BLOCK; scope <= (widest); \
         scope = scope == SIM_SCOPE_BLOCK ? (block)->next_scope : scope + 1)

/* ---- Barriers and fences ---- */

static void sync_block(BlockOrder *block)
{
    block->barrier = tick(block);
    if (!block->has_views)
        return;
    block_order_pool(block, &block->view);
    for (size_t w = 0; w < G_N_ELEMENTS(block->warps); w++)
        warp_views_clear(&block->warps[w].views);
}

static void sync_lanes(BlockOrder *block, const SimSync *sync)
{
    WarpOrder *warp = &block->warps[sync->warp->index];
    uint32_t now = warp->partly_synced = tick(block);
    if (warp->views.count && (warp->views.groups->lanes & sync->lanes) != sync->lanes) {
        View pool = {0};
        warp_views_pool(&warp->views, sync->lanes, &pool);
        learn(block, sync->warp->index, sync->lanes, &pool);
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

/* Lanes that run a fence together share it, as they do in the hardware. */
static void fence(Ordering *ordering, BlockOrder *block, const SimSync *sync)
{
    SimOrderFlags order = sync->site->order;
    View view = view_of_lanes(block, sync->warp->index, sync->lanes);
    if (order & ORDER_ACQUIRE)
        FOR_SCOPES_UP_TO (scope, block, sim_scope(order))
            knowledge_add(&view.of[VIEW_KNOWN], view.of[VIEW_SEEN + scope]);
    Knowledge *past = NULL;
    knowledge_add(&past, view.of[VIEW_KNOWN]);
    note_own_past(block, sync->warp->index, sync->lanes, &past);
    if (order & ORDER_ASYNC_PROXY)
        knowledge_add(&view.of[VIEW_PROXIED], past);
    if (order & ORDER_RELEASE) {
        FOR_SCOPES_UP_TO (scope, block, sim_scope(order))
            knowledge_add(&view.of[VIEW_RELEASED + scope], past);
        block->has_released = true;
        ordering->has_narrow_fence |= sim_scope(order) < SIM_SCOPE_DEVICE;
    }
    knowledge_clear(&past);
    learn(block, sync->warp->index, sync->lanes, &view);
}

/* ---- Phases and queues ---- */

static void phases_free(void *data)
{
    Phases *phases = data;
    view_clear(&phases->gathering);
    view_clear(&phases->ended);
    g_free(phases);
}

static Phases *phases_at(const BlockOrder *block, uint64_t key)
{
    GHashTable **table = &block->leader->phases;
    if (!*table)
        *table = g_hash_table_new_full(NULL, NULL, NULL, phases_free);
    Phases *phases = g_hash_table_lookup(*table, GSIZE_TO_POINTER(key));
    if (!phases) {
        phases = g_new(Phases, 1);
        *phases = (Phases){.waited = UINT32_MAX};
        g_hash_table_insert(*table, GSIZE_TO_POINTER(key), phases);
    }
    return phases;
}

static uint32_t agent_in(uint32_t *slot, Ordering *ordering, BlockOrder *block, uint32_t kind,
                         uint32_t lane)
{
    if (!*slot) {
        *slot = FIRST_AGENT + ordering->agents->len;
        g_array_append_val(ordering->agents,
                           ((Agent){block->number, (uint8_t)kind, (uint8_t)lane}));
        block->has_views = true;
    }
    return *slot;
}

static uint32_t agent_of(Ordering *ordering, BlockOrder *block, uint32_t kind, uint32_t lane)
{
    return agent_in(&block->agents[kind][lane], ordering, block, kind, lane);
}

Moment moment_of_agent(Ordering *ordering, BlockOrder *block, const SimAccess *access)
{
    const SimPending *pending = access->pending;
    if (!pending)
        return (Moment){agent_of(ordering, block, AGENT_NONCOHERENT, 0), block->clock,
                        access->warp->index};
    if (pending->queue != SIM_QUEUE_MBARRIER)
        return (Moment){agent_of(ordering, block, pending->queue, pending->lane), pending->number,
                        pending->warp};
    Phases *phases = phases_at(block, pending->barrier);
    return (Moment){agent_in(&phases->agent, ordering, block, pending->queue, pending->lane),
                    phases->count, pending->warp};
}

/* Adds the operations that stand before this one in its queue. */
static void note_queue(Ordering *ordering, BlockOrder *block, const SimSync *sync,
                       Knowledge **knowledge)
{
    const SimPending *end = sync->pending;
    knowledge_note_lanes(knowledge,
                         key_of(agent_of(ordering, block, end->queue, end->lane), end->warp),
                         end->queue == SIM_QUEUE_COPIES ? sync->lanes : ALL_LANES, end->number);
}

static void arrive(Ordering *ordering, BlockOrder *block, const SimSync *sync)
{
    View view = view_of_lanes(block, sync->warp->index, sync->lanes);
    View *gathering = &phases_at(block, sync->key)->gathering;
    if (sync->site->order & ORDER_RELAXED) {
        knowledge_add(&gathering->of[VIEW_KNOWN], view.of[VIEW_RELEASED + SIM_SCOPE_BLOCK]);
    } else {
        view_add(gathering, &view);
        note_own_past(block, sync->warp->index, sync->lanes, &gathering->of[VIEW_KNOWN]);
    }
    if (sync->pending)
        note_queue(ordering, block, sync, &gathering->of[VIEW_KNOWN]);
    view_clear(&view);
}

static void end_phase(Phases *phases)
{
    phases->count++;
    phases->waited = 0;
    if (phases->agent)
        knowledge_note_lanes(&phases->gathering.of[VIEW_KNOWN], key_of(phases->agent, WHOLE_BLOCK),
                             1, phases->count);
    view_clear(&phases->ended);
    view_add(&phases->ended, &phases->gathering);
}

static void wait_for_phase(BlockOrder *block, const SimSync *sync)
{
    Phases *phases = phases_at(block, sync->key);
    uint32_t warp = sync->warp->index;
    block->warps[warp].idle_wait = phases->waited >> warp & 1 ? sync->site : NULL;
    phases->waited |= 1U << warp;
    View view = {0};
    if (sync->site->order & ORDER_RELAXED)
        knowledge_add(&view.of[VIEW_SEEN + SIM_SCOPE_BLOCK], phases->ended.of[VIEW_KNOWN]);
    else
        view_add(&view, &phases->ended);
    learn(block, warp, sync->lanes, &view);
}

void ordering_sync(Ordering *ordering, BlockOrder *block, const SimSync *sync)
{
    View view = {0};
    switch (sync->kind) {
    case SIM_SYNC_WARP:
        sync_lanes(block, sync);
        break;
    case SIM_SYNC_BLOCK:
        sync_block(block);
        break;
    case SIM_SYNC_FENCE:
        /* One that is part of an atomic is for that atomic alone. */
        if (!(sync->site->flags & SITE_ATOMIC))
            fence(ordering, block, sync);
        break;
    case SIM_SYNC_MBARRIER:
        block->has_mbarriers = block->has_views = true;
        G_GNUC_FALLTHROUGH;
    case SIM_SYNC_FORGET:
        if (block->leader->phases)
            g_hash_table_remove(block->leader->phases, GSIZE_TO_POINTER(sync->key));
        break;
    case SIM_SYNC_ARRIVE:
        arrive(ordering, block, sync);
        break;
    case SIM_SYNC_PHASE:
        end_phase(phases_at(block, sync->key));
        break;
    case SIM_SYNC_WAIT:
        wait_for_phase(block, sync);
        break;
    case SIM_SYNC_DRAIN:
        note_queue(ordering, block, sync, &view.of[VIEW_KNOWN]);
        learn(block, sync->warp->index, sync->lanes, &view);
        break;
    default:
        break;
    }
}

/* ---- Flags ---- */

/* Some lanes' access to one word. */
typedef struct {
    Ordering *ordering;
    BlockOrder *block;
    const SimAccess *access;
    LaneMask lanes;
    void *word;
    SimScope widest;
} FlagUse;

static GHashTable **flags_of(const FlagUse *use, SimScope scope)
{
    return scope == SIM_SCOPE_BLOCK     ? &use->block->block_flags
           : scope == SIM_SCOPE_CLUSTER ? &use->block->leader->cluster_flags
                                        : &use->ordering->flags;
}

static Knowledge **find_flag(const FlagUse *use, SimScope scope)
{
    GHashTable *flags = *flags_of(use, scope);
    return flags ? g_hash_table_lookup(flags, use->word) : NULL;
}

static Knowledge **add_flag(const FlagUse *use, SimScope scope)
{
    Knowledge **flag = find_flag(use, scope);
    if (flag)
        return flag;
    GHashTable **flags = flags_of(use, scope);
    if (!*flags)
        *flags = flags_new();
    g_hash_table_insert(*flags, use->word, flag = g_new0(Knowledge *, 1));
    use->ordering->has_flags = use->block->has_views = true;
    return flag;
}

static void read_flag(const FlagUse *use)
{
    /* The Programming Guide's last block takes a ticket, and reads on with no second fence. */
    bool acquires = use->access->site->order & (ORDER_ACQUIRE | ORDER_TICKET);
    View view = {0};
    bool found = false;
    FOR_SCOPES_UP_TO (scope, use->block, use->widest) {
        Knowledge **flag = find_flag(use, scope);
        if (!flag)
            continue;
        found = true;
        if (use->access->object->is_grid_barrier)
            flag = &use->ordering->grid_barrier;
        knowledge_add(&view.of[acquires ? VIEW_KNOWN : VIEW_SEEN + scope], *flag);
    }
    if (found)
        learn(use->block, use->access->warp->index, use->lanes, &view);
}

/* An atomic adds to what a flag carries, and a store replaces it. */
static void write_flag(const FlagUse *use, Moment now)
{
    const SimAccess *access = use->access;
    SimOrderFlags order = access->site->order;
    View view = view_of_lanes(use->block, now.warp, use->lanes);
    if (order & ORDER_RELEASE)
        note_own_past(use->block, now.warp, use->lanes, &view.of[VIEW_KNOWN]);
    bool signals = order & (ORDER_RELEASE | ORDER_COUNTS) || view.of[VIEW_RELEASED];
    FOR_SCOPES_UP_TO (scope, use->block, use->widest) {
        Knowledge **flag = signals ? add_flag(use, scope) : find_flag(use, scope);
        if (flag && access->kind == SIM_STORE && access->size >= 4)
            knowledge_clear(flag);
        if (!flag || !signals)
            continue;
        knowledge_add(flag, view.of[order & ORDER_RELEASE ? VIEW_KNOWN : VIEW_RELEASED + scope]);
        knowledge_note_lanes(flag, key_of(now.block, SIGNALS + now.warp), use->lanes,
                             now.clock + 1U);
    }
    view_clear(&view);
}

/* A block that is slow to leave a grid barrier may see others arrive at the next. That is luck of
 * the schedule, so it learns only what was known when its own phase ended. */
static void arrive_at_grid_barrier(const FlagUse *use)
{
    Ordering *ordering = use->ordering;
    Knowledge **gathered = find_flag(use, SIM_SCOPE_DEVICE);
    if (++ordering->grid_arrivals % sim_dim_volume(use->access->warp->block->launch->grid) == 0 &&
        gathered)
        knowledge_add(&ordering->grid_barrier, *gathered);
}

static LaneMask lanes_at_first_offset(const SimAccess *access, LaneMask lanes)
{
    uint32_t offset = access->offsets[__builtin_ctz(lanes)];
    LaneMask same = 0;
    FOR_LANES (lane)
        same |= (LaneMask)(access->offsets[lane] == offset) << lane;
    return same & lanes;
}

static void use_flags(Ordering *ordering, BlockOrder *block, const SimAccess *access)
{
    /* A flag may be written whole and read in parts, or the other way round. */
    enum { WIDEST_FLAG = 16, RANK_SHIFT = 56 };
    SimOrderFlags order = access->site->order;
    bool reads = access->kind != SIM_STORE && !(order & ORDER_BLIND);
    bool writes = access->kind != SIM_LOAD &&
                  (block->has_released || order & (ORDER_RELEASE | ORDER_COUNTS) ||
                   (access->kind == SIM_STORE && ordering->has_flags));
    if (!writes && !(reads && ordering->has_flags))
        return;
    FlagUse use = {ordering, block, access, .widest = sim_scope(order)};
    uint64_t base = access->object->address;
    if (access->object->space == PTX_SHARED) {
        base |= (uint64_t)sim_access_owner(access)->rank << RANK_SHIFT;
        use.widest = MIN(use.widest, SIM_SCOPE_CLUSTER);
    }
    Moment now = moment_now(block, access->warp->index);
    for (LaneMask rest = access->lanes; rest; rest &= ~use.lanes) {
        use.lanes = lanes_at_first_offset(access, rest);
        for (uint32_t part = 0; part < MIN(access->size, WIDEST_FLAG); part += 4) {
            use.word = GSIZE_TO_POINTER((base + access->offsets[__builtin_ctz(rest)] + part) / 4);
            /* Writing first lets each lane of one atomic hear of the others. */
            if (writes)
                write_flag(&use, now);
            if (writes && access->object->is_grid_barrier)
                arrive_at_grid_barrier(&use);
            if (reads)
                read_flag(&use);
        }
    }
}

void ordering_use_flag(Ordering *ordering, BlockOrder *block, const SimAccess *access)
{
    use_flags(ordering, block, access);
    /* A write is known by its moment. Whoever reads a later ticket has not read this one too. */
    if (access->kind != SIM_LOAD)
        tick(block);
}
