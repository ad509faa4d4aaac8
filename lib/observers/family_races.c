/* One history serves a whole family, and each run of its stamps belongs to one grid. A child comes
 * after what its launching thread knew of the parent, and after its siblings by their streams. A
 * tail comes after all the rest of its parent's work. A parent comes after none of its children. */
#include "observers/family_races.h"

#include "observers/race_report.h"
#include "observers/shadow.h"
#include "sim/position.h"
#include "sim/runtime_calls.h"

#include <string.h>

typedef struct {
    Stamp first;
    Relative *relative;
} StampRun;

typedef struct {
    GPtrArray *relatives;
    History history;
    GArray *runs;         /* of StampRun, ascending */
    GHashTable *reported; /* lines of the later access */
} Family;

/* Hears one grid while it runs. */
typedef struct {
    SimObserver base;
    Relative *relative;
    /* Only a grid that may launch others needs to know its own order. */
    GPtrArray *blocks; /* of BlockOrder, by slot; or NULL */
    Ordering ordering;
} Listener;

/* How much of one grid comes before the start of another. */
typedef struct {
    bool is_whole;
    const Knowledge *part;
} Precedence;

struct Relative {
    Family *family;
    const Relative *parent;
    uint32_t number, depth, stream;
    bool is_tail;
    bool is_alone;       /* all that ran before it has ended: it is a tail, as its ancestors are */
    bool has_read_flag;  /* that another grid wrote, or an ancestor of it has */
    Knowledge *past;     /* of its parent's threads */
    Knowledge *siblings; /* by stream: the number of the last that it follows */
    SimLaunch launch;
    Listener *listener; /* while it runs */

    const Relative *compared_with;
    Precedence precedence; /* over that one */
};

typedef struct {
    SimObserver base;
    Relative *expected;
} FamilyRaces;

/* ---- Order ---- */

static bool sibling_precedes(const Relative *earlier, const Relative *later)
{
    if (earlier->is_tail || later->is_tail)
        return later->is_tail && (!earlier->is_tail || earlier->number < later->number);
    return earlier->stream &&
           knowledge_clocks(later->siblings, earlier->stream)[0] >= earlier->number;
}

static Precedence precedence_of(const Relative *earlier, const Relative *later)
{
    while (later->depth > earlier->depth + 1)
        later = later->parent;
    if (later->parent == earlier)
        return (Precedence){later->is_tail, later->past};
    if (later->depth > earlier->depth)
        later = later->parent;
    while (earlier->depth > later->depth)
        earlier = earlier->parent;
    if (earlier == later)
        return (Precedence){0};
    while (earlier->parent != later->parent) {
        earlier = earlier->parent;
        later = later->parent;
    }
    return (Precedence){.is_whole = sibling_precedes(earlier, later)};
}

static bool is_ordered(Relative *earlier, Moment then, uint32_t lane, const Relative *later)
{
    if (earlier->compared_with != later)
        earlier->precedence = precedence_of(earlier, later);
    earlier->compared_with = later;
    return earlier->precedence.is_whole || knowledge_covers(earlier->precedence.part, then, lane);
}

static bool descends_from(const Relative *relative, const Relative *ancestor)
{
    while (relative->depth > ancestor->depth)
        relative = relative->parent;
    return relative == ancestor;
}

/* ---- Stamps ---- */

/* One thread's access. */
typedef struct {
    Relative *relative;
    const Event *event;
    const SimSite *site;
    uint32_t lane;
} Side;

static Side side_of(const Family *family, Stamp stamp)
{
    const StampRun *runs = (const StampRun *)family->runs->data;
    guint low = 0;
    for (guint high = family->runs->len; high - low > 1;) {
        guint middle = (low + high) / 2;
        *(runs[middle].first <= stamp ? &low : &high) = middle;
    }
    const Event *event = history_event(&family->history, stamp);
    return (Side){runs[low].relative, event,
                  sim_kernel_site(runs[low].relative->launch.kernel, event->site), stamp % LANES};
}

static const StampRun *last_run(const Family *family)
{
    return &g_array_index(family->runs, StampRun, family->runs->len - 1);
}

static Stamp add_event(Relative *relative, Event event)
{
    Family *family = relative->family;
    Stamp stamp = history_add(&family->history, event);
    if (family->history.count == 1)
        g_array_set_size(family->runs, 0);
    if (!family->runs->len || last_run(family)->relative != relative)
        g_array_append_val(family->runs, ((StampRun){stamp, relative}));
    return stamp;
}

/* ---- Findings ---- */

static SourceLine line_of(Side side)
{
    return side.site->flags & SITE_LIBRARY ? side.relative->launch.at : side.site->line;
}

static char *describe_grid(const Relative *relative)
{
    const SimLaunch *launch = &relative->launch;
    return launch->library_call ? g_strdup(launch->library_call) : sim_describe_kernel(launch);
}

static char *describe_thread(Side side)
{
    g_autofree char *grid = describe_grid(side.relative);
    g_autofree char *thread = sim_describe_thread(&side.relative->launch, side.event->when.block,
                                                  side.event->when.warp * LANES + side.lane);
    return g_strdup_printf("%s, in %s", thread, grid);
}

static const char *fix_for(Side first, bool is_ancestor)
{
    if (!is_ancestor)
        return "Each block has a default stream of its own, and a fire-and-forget launch waits for "
               "nothing. Put both in one stream, or launch the later one into "
               "cudaStreamTailLaunch.";
    if (first.event->kind == SIM_LOAD)
        return "A launch returns at once, and a parent cannot wait for its children. Read their "
               "results in a kernel that is launched into cudaStreamTailLaunch. If this read is "
               "meant to come first, put __syncthreads() between it and the launch.";
    return "A child is sure to see only what its launching thread did, or waited for, before the "
           "launch. Write before the launch, with __syncthreads() between if another thread makes "
           "it. To come after the whole grid, launch into cudaStreamTailLaunch.";
}

/* The finding stands in the ancestor, if one is the other's, and else at the read. */
static Finding *describe_race(Side before, Side now, const SimAccess *access, uint32_t byte)
{
    bool now_is_below = descends_from(now.relative, before.relative);
    bool now_is_above = descends_from(before.relative, now.relative);
    bool is_now_first = now_is_above || (!now_is_below && before.event->kind != SIM_LOAD);
    Side first = is_now_first ? now : before, second = is_now_first ? before : now;
    g_autofree char *position =
        site_describe_position(now.relative->launch.kernel, access->site, access->size, byte);
    const char *does = race_verb(second.event->kind);
    g_autofree char *grid = describe_grid(second.relative), *thread = describe_thread(second);
    Finding *finding = finding_new(
        FINDING_RACE, line_of(first), fix_for(first, now_is_below || now_is_above),
        "%s %s of %s while %s, %s, %s it", race_verb(first.event->kind), position,
        access->object->name, grid,
        now_is_below || now_is_above ? "which this grid set off" : "in another launch", does);
    finding->threads = describe_thread(first);
    finding->other = line_of(second);
    finding->note = g_strdup_printf("%s, %s it here, in no fixed order", thread, does);
    finding->subject = (uintptr_t)access->object;
    return finding;
}

/* ---- Checking ---- */

static bool is_strong(Side side)
{
    return side.site->flags & (SITE_ATOMIC | SITE_VOLATILE);
}

static bool is_check_then_set(Side read, Side write)
{
    return read.event->kind == SIM_LOAD && read.site->flags & SITE_CHECKS &&
           write.site->flags & SITE_SETS;
}

/* Grids that use fences and flags have an order of their own, which is not followed. */
static bool is_excused(Side before, Side now, const SimAccess *access, uint32_t byte, uint32_t size)
{
    if (is_strong(before) && is_strong(now)) {
        now.relative->has_read_flag |= before.event->kind != SIM_LOAD &&
                                       access->kind != SIM_STORE &&
                                       !(now.site->order & ORDER_BLIND);
        return true;
    }
    if (now.relative->has_read_flag &&
        sim_kernel_order(before.relative->launch.kernel) & ORDER_RELEASE)
        return true;
    if (before.event->kind != SIM_STORE || access->kind != SIM_STORE)
        return is_check_then_set(before, now) || is_check_then_set(now, before);
    const uint8_t *stored = access->stored + (size_t)now.lane * access->size;
    return memcmp(access->memory + byte, stored + (byte - access->offsets[now.lane]), size) == 0;
}

static void examine(Stamp earlier, Side now, const SimAccess *access, uint32_t byte, uint32_t size)
{
    Family *family = now.relative->family;
    Side before = side_of(family, earlier);
    if (before.relative == now.relative ||
        is_ordered(before.relative, before.event->when, before.lane, now.relative) ||
        is_excused(before, now, access, byte, size))
        return;
    if (now.site->flags & SITE_SPECULATIVE)
        sim_defer(access, 1U << now.lane, describe_race(before, now, access, byte));
    else if (g_hash_table_add(family->reported, (void *)now.site))
        sim_report(access->warp, describe_race(before, now, access, byte));
}

/* Of many readers, or updaters, two are kept: the newest, and the first that is not before it. */
static void note_one_of_many(Shadow *shadow, Role role, size_t cell, Side now, Stamp stamp)
{
    const Family *family = now.relative->family;
    Stamp *first = &shadow_cells(shadow, role)[cell];
    bool is_superseded = *first < family->history.floor;
    if (!is_superseded && *first < last_run(family)->first) {
        Side before = side_of(family, *first);
        is_superseded = before.relative != now.relative &&
                        is_ordered(before.relative, before.event->when, before.lane, now.relative);
    }
    *(is_superseded ? first : &shadow_cells(shadow, role + 1)[cell]) = stamp;
}

static void check_access(Relative *relative, const SimAccess *access, Moment when)
{
    Family *family = relative->family;
    const SimSite *site = access->site;
    Event event = {when, site->index, access->kind, .lanes = access->lanes};
    Stamp stamp = add_event(relative, event);
    Stamp floor = family->history.floor, own_from = last_run(family)->first;
    Shadow *shadow = history_cells_for(&family->history, access);
    uint32_t cell_size = 1U << shadow->shift;
    Role own = access->kind == SIM_LOAD    ? FIRST_READER
               : site->flags & SITE_ATOMIC ? FIRST_UPDATER
                                           : WRITER;
    FOR_LANES_IN (lane, access->lanes) {
        Side now = {relative, &event, site, lane};
        for (uint32_t part = 0; part < access->size; part += cell_size) {
            if (site->unused_bytes >> part & 1)
                continue;
            uint32_t byte = access->offsets[lane] + part;
            size_t cell = byte >> shadow->shift;
            for (Role role = WRITER; role < (own == FIRST_READER ? FIRST_READER : ROLES); role++) {
                Stamp earlier = shadow->cells[role] ? shadow->cells[role][cell] : 0;
                if (earlier >= floor && earlier < own_from)
                    examine(earlier, now, access, byte, cell_size);
            }
            if (own == WRITER)
                shadow_cells(shadow, WRITER)[cell] = stamp + lane;
            else if (!(site->flags & SITE_SPECULATIVE))
                note_one_of_many(shadow, own, cell, now, stamp + lane);
        }
    }
}

/* ---- Listening to a grid ---- */

static BlockOrder *order_of(const Listener *listener, const SimWarp *warp)
{
    return listener->blocks ? listener->blocks->pdata[warp->block->slot] : NULL;
}

static void on_access(SimObserver *self, const SimAccess *access)
{
    Listener *listener = (Listener *)self;
    BlockOrder *block = order_of(listener, access->warp);
    Moment when = {(uint32_t)access->warp->block->number, block ? block->clock : 0,
                   access->warp->index};
    if (access->object->space == PTX_GLOBAL && access->lanes && access->size)
        check_access(listener->relative, access, when);
    if (block && access->site->flags & SITE_ACQUIRES)
        ordering_use_flag(&listener->ordering, block, access);
}

static void on_sync(SimObserver *self, const SimSync *sync)
{
    Listener *listener = (Listener *)self;
    if (listener->blocks)
        ordering_sync(&listener->ordering, order_of(listener, sync->warp), sync);
}

static void on_block(SimObserver *self, const SimBlock *block)
{
    GPtrArray *blocks = ((Listener *)self)->blocks;
    if (!blocks)
        return;
    while (blocks->len <= block->slot)
        g_ptr_array_add(blocks, g_new0(BlockOrder, 1));
    block_order_start(blocks->pdata[block->slot], block, blocks->pdata[block->leader->slot]);
}

static void block_order_free(void *block)
{
    block_order_clear(block);
    g_free(block);
}

static void on_launch(SimObserver *self, const SimLaunch *launch)
{
    Listener *listener = (Listener *)self;
    Relative *relative = listener->relative;
    relative->launch = *launch;
    relative->has_read_flag = relative->parent && relative->parent->has_read_flag;
    if (relative->is_alone)
        history_forget(&relative->family->history);
    if (sim_kernel_calls_runtime(launch->kernel)) {
        listener->blocks = g_ptr_array_new_with_free_func(block_order_free);
        ordering_init(&listener->ordering);
        self->spaces |= 1U << PTX_SHARED;
    }
}

static void stop_listening(Relative *relative)
{
    Listener *listener = g_steal_pointer(&relative->listener);
    if (listener && listener->blocks) {
        g_ptr_array_unref(listener->blocks);
        ordering_clear(&listener->ordering);
    }
    g_free(listener);
}

static void on_launch_end(SimObserver *self, G_GNUC_UNUSED const SimLaunch *launch)
{
    stop_listening(((Listener *)self)->relative);
}

static SimObserver *for_launch(SimObserver *self)
{
    Relative *relative = ((FamilyRaces *)self)->expected;
    relative->listener = g_new(Listener, 1);
    *relative->listener = (Listener){.base = {.spaces = 1U << PTX_GLOBAL,
                                              .launch_began = on_launch,
                                              .launch_ended = on_launch_end,
                                              .block_began = on_block,
                                              .access = on_access,
                                              .sync = on_sync},
                                     .relative = relative};
    return &relative->listener->base;
}

static bool declines(SimObserver *self, G_GNUC_UNUSED const SimLaunch *launch)
{
    return !((FamilyRaces *)self)->expected;
}

SimObserver *family_races_new(void)
{
    FamilyRaces *races = g_new(FamilyRaces, 1);
    *races = (FamilyRaces){.base = {.for_launch = for_launch, .declines = declines}};
    return &races->base;
}

void family_races_expect(SimObserver *self, Relative *relative)
{
    ((FamilyRaces *)self)->expected = relative;
}

/* ---- Relatives ---- */

static void relative_free(void *data)
{
    Relative *relative = data;
    stop_listening(relative);
    knowledge_clear(&relative->past);
    knowledge_clear(&relative->siblings);
    g_free(relative);
}

static Relative *add_relative(Family *family)
{
    Relative *relative = g_new0(Relative, 1);
    g_ptr_array_add(family->relatives, relative);
    relative->family = family;
    relative->number = family->relatives->len;
    return relative;
}

Relative *founder_new(void)
{
    Family *family = g_new(Family, 1);
    *family = (Family){.relatives = g_ptr_array_new_with_free_func(relative_free),
                       .runs = g_array_new(false, false, sizeof(StampRun)),
                       .reported = g_hash_table_new(NULL, NULL)};
    history_init(&family->history);
    Relative *founder = add_relative(family);
    founder->is_alone = true;
    return founder;
}

void founder_free(Relative *founder)
{
    Family *family = founder->family;
    g_ptr_array_unref(family->relatives);
    g_array_unref(family->runs);
    g_hash_table_unref(family->reported);
    history_clear(&family->history);
    g_free(family);
}

Relative *relative_new(Relative *parent, const SimWarp *warp, uint32_t lane, uint32_t stream,
                       bool is_tail)
{
    Relative *relative = add_relative(parent->family);
    relative->parent = parent;
    relative->depth = parent->depth + 1;
    relative->stream = stream;
    relative->is_tail = is_tail;
    relative->is_alone = is_tail && parent->is_alone;
    if (!is_tail)
        block_order_publish(order_of(parent->listener, warp), warp->index, 1U << lane,
                            &relative->past);
    return relative;
}

void relative_follow(Relative *relative, const Relative *sibling)
{
    knowledge_add(&relative->past, sibling->past);
    knowledge_add(&relative->siblings, sibling->siblings);
    knowledge_note_lanes(&relative->siblings, sibling->stream, 1, sibling->number);
}
