/* Follows blocks and barriers, and decides which accesses need checking. Arrays that a launch
 * cannot write are skipped, and reads of a shared array are only noted until something writes it in
 * the same phase. */
#include "observers/races.h"

#include "observers/in_flight.h"
#include "observers/proxy.h"
#include "observers/stamping.h"
#include "observers/visits.h"

#include <string.h>

enum { MOST_NOTED_READS = 2048 };

typedef struct {
    uint32_t offsets[LANES];
    const SimSite *site;
    const SimObject *object;
    const SimWarp *warp;
    Moment when;
    LaneMask lanes;
    uint8_t size;
    bool is_dense;
} NotedRead;

/* A resident block. */
typedef struct {
    BlockOrder order;
    History shared;
    const SimKernel *kernel; /* that the shadows are for */
    size_t dynamic_shared;
    uint64_t eager; /* a bit per shared object: it has been written in this phase */
    NotedRead *reads;
    uint32_t read_count;
    GArray *in_flight;
    GPtrArray *proxy_stores; /* NULL unless the kernel has bulk copies or wgmma */
    Visits visits;
    Stamp floor;     /* of its first access to shared memory */
    bool is_visited; /* by other blocks, of whose accesses its own barriers say nothing */
} Resident;

typedef struct {
    SimObserver base;
    StampAccess stamp;
    Ordering ordering;
    History global;
    GPtrArray *residents; /* by slot */
    GHashTable *reported;
    bool is_busy;          /* with a launch */
    SimObserver *overflow; /* for a launch that begins meanwhile */
} Races;

static inline Resident *resident_of(const Races *races, const SimWarp *warp)
{
    return races->residents->pdata[warp->block->slot];
}

static inline Resident *owner_of(const Races *races, const SimAccess *access)
{
    return races->residents->pdata[sim_access_owner(access)->slot];
}

static inline Check check_of(Races *races, Resident *resident, const SimAccess *access)
{
    Resident *owner = owner_of(races, access);
    return (Check){.access = access,
                   .ordering = &races->ordering,
                   .block = &resident->order,
                   .history = access->object->space == PTX_SHARED ? &owner->shared : &races->global,
                   .reported = races->reported,
                   .block_floor = owner->floor};
}

static inline void check_access(Races *races, Resident *resident, const SimAccess *access,
                                Moment when)
{
    Check check = check_of(races, resident, access);
    races->stamp(&check, (History *)check.history, when);
}

static inline uint64_t eager_bit(const SimObject *object)
{
    return UINT64_C(1) << object->id % 64;
}

static void enter_noted_reads(Races *races, Resident *resident, uint64_t objects)
{
    resident->eager |= objects;
    for (const NotedRead *read = resident->reads; read < resident->reads + resident->read_count;
         read++) {
        if (!(eager_bit(read->object) & objects))
            continue;
        SimAccess access = {.site = read->site,
                            .warp = read->warp,
                            .object = read->object,
                            .kind = SIM_LOAD,
                            .lanes = read->lanes,
                            .size = read->size,
                            .offsets = read->offsets,
                            .is_dense = read->is_dense};
        check_access(races, resident, &access, read->when);
    }
}

/* True if the load needs no check, at least for now. */
ALWAYS_INLINE bool put_off(Resident *resident, const SimAccess *load)
{
    if (load->object->space == PTX_GLOBAL)
        return !sim_may_write(load->warp, load->object);
    if (resident->eager & eager_bit(load->object) || load->pending ||
        resident->read_count == MOST_NOTED_READS)
        return false;
    NotedRead *read = &resident->reads[resident->read_count++];
    memcpy(read->offsets, load->offsets, sizeof read->offsets);
    read->site = load->site;
    read->object = load->object;
    read->warp = load->warp;
    read->when = moment_now(&resident->order, load->warp->index);
    read->lanes = load->lanes;
    read->size = (uint8_t)load->size;
    read->is_dense = load->is_dense;
    return true;
}

/* For all that is more than a thread's own access to memory that is there to stay. */
static void check_unusual_access(Races *races, Resident *resident, const SimAccess *access)
{
    const SimPending *pending = access->pending;
    Moment now = moment_now(&resident->order, access->warp->index);
    Moment when = pending || access->site->order & ORDER_NONCOHERENT
                      ? moment_of_agent(&races->ordering, &resident->order, access)
                      : now;
    check_access(races, resident, access, when);
    if (access->object->space != PTX_SHARED)
        return;
    Resident *owner = owner_of(races, access);
    if (pending && !resident->is_visited)
        in_flight_add(resident->in_flight, &resident->order, access, when);
    if (owner->proxy_stores) {
        Check check = check_of(races, resident, access);
        proxy_check(owner->proxy_stores, &check, now);
    }
    if (access->owner || (pending && access->kind == SIM_LOAD && access->site->kind == SITE_COPY))
        visits_add(&owner->visits, sim_access_owner(access),
                   (Visit){access->site, access->warp, when, pending ? ALL_LANES : access->lanes,
                           sim_access_lane(access, (uint32_t)__builtin_ctz(access->lanes))});
}

VECTORISED(on_access, (SimObserver * self, const SimAccess *access), (self, access))
{
    Races *races = (Races *)self;
    Resident *resident = resident_of(races, access->warp);
    const SimObject *object = access->object;
    if (access->kind == SIM_LOAD && put_off(resident, access))
        return;
    if (object->space == PTX_SHARED && !(resident->eager & eager_bit(object)))
        enter_noted_reads(races, resident,
                          resident->read_count == MOST_NOTED_READS ? ~resident->eager
                                                                   : eager_bit(object));
    if (access->pending || access->owner || resident->proxy_stores ||
        access->site->order & ORDER_NONCOHERENT)
        check_unusual_access(races, resident, access);
    else
        check_access(races, resident, access, moment_now(&resident->order, access->warp->index));
    if (access->site->flags & SITE_ACQUIRES)
        ordering_use_flag(&races->ordering, &resident->order, access);
}

static void start_phase(Resident *resident)
{
    history_forget(&resident->shared);
    resident->eager = resident->is_visited ? UINT64_MAX : 0;
    resident->read_count = 0;
}

static void restamp_in_flight(Races *races, Resident *resident)
{
    in_flight_prune(resident->in_flight, &resident->order);
    for (guint i = 0; i < resident->in_flight->len; i++) {
        const AccessInFlight *entry = &g_array_index(resident->in_flight, AccessInFlight, i);
        SimAccess access = entry->access;
        access.offsets = entry->offsets;
        resident->eager |= eager_bit(access.object);
        Check check = check_of(races, resident, &access);
        check.reported = NULL;
        races->stamp(&check, &resident->shared, entry->when);
    }
}

static void follow_visits(Races *races, Resident *resident, const SimSync *sync)
{
    const SimBlock *block = sync->warp->block;
    if (sync->kind == SIM_SYNC_LEAVE) {
        visits_leave(&resident->visits, block, &resident->order);
    } else if (sync->kind == SIM_SYNC_ARRIVE && sync->owner &&
               !(sync->site->order & ORDER_RELAXED)) {
        Resident *owner = races->residents->pdata[sync->owner->slot];
        visits_add(&owner->visits, sync->owner,
                   (Visit){sync->site, sync->warp, moment_now(&resident->order, sync->warp->index),
                           sync->lanes, (uint32_t)__builtin_ctz(sync->lanes)});
    } else if (sync->kind == SIM_SYNC_PHASE && sync->key == SIM_CLUSTER_BARRIER) {
        for (guint slot = 0; slot < races->residents->len; slot++) {
            Resident *member = races->residents->pdata[slot];
            if (member->order.leader == resident->order.leader)
                visits_forget_threads(&member->visits);
        }
    }
}

static void on_sync(SimObserver *self, const SimSync *sync)
{
    Races *races = (Races *)self;
    Resident *resident = resident_of(races, sync->warp);
    follow_visits(races, resident, sync);
    ordering_sync(&races->ordering, &resident->order, sync);
    if (sync->kind != SIM_SYNC_BLOCK || resident->is_visited)
        return;
    start_phase(resident);
    if (resident->in_flight->len)
        restamp_in_flight(races, resident);
}

static void resident_free(void *data)
{
    Resident *resident = data;
    block_order_clear(&resident->order);
    history_clear(&resident->shared);
    g_free(resident->reads);
    g_array_unref(resident->in_flight);
    g_array_unref(resident->visits.latest);
    g_clear_pointer(&resident->proxy_stores, g_ptr_array_unref);
    g_free(resident);
}

static void on_block(SimObserver *self, const SimBlock *block)
{
    Races *races = (Races *)self;
    while (block->slot >= races->residents->len) {
        Resident *added = g_new0(Resident, 1);
        history_init(&added->shared);
        added->reads = g_new(NotedRead, MOST_NOTED_READS);
        added->in_flight = g_array_new(FALSE, FALSE, sizeof(AccessInFlight));
        added->visits.latest = g_array_new(FALSE, FALSE, sizeof(Visit));
        g_ptr_array_add(races->residents, added);
    }
    Resident *resident = races->residents->pdata[block->slot];
    const SimLaunch *launch = block->launch;
    if (resident->kernel != launch->kernel || resident->dynamic_shared != launch->dynamic_shared)
        history_drop_shadows(&resident->shared);
    resident->kernel = launch->kernel;
    resident->dynamic_shared = launch->dynamic_shared;
    Resident *leader = races->residents->pdata[block->leader->slot];
    block_order_start(&resident->order, block, &leader->order);
    resident->is_visited =
        block->cluster_size > 1 && sim_kernel_order(launch->kernel) & ORDER_REMOTE;
    g_array_set_size(resident->in_flight, 0);
    g_array_set_size(resident->visits.latest, 0);
    resident->visits.has_left = false;
    g_clear_pointer(&resident->proxy_stores, g_ptr_array_unref);
    if (sim_kernel_order(launch->kernel) & ORDER_ASYNC_PROXY)
        resident->proxy_stores = proxy_stores_new();
    start_phase(resident);
    resident->floor = resident->shared.floor;
}

static void on_launch(SimObserver *self, const SimLaunch *launch)
{
    (void)launch;
    Races *races = (Races *)self;
    history_begin_launch(&races->global);
    ordering_reset(&races->ordering);
    g_hash_table_remove_all(races->reported);
    g_ptr_array_set_size(races->residents, (gint)MIN(races->residents->len, 1));
}

static SimObserver *for_launch(SimObserver *self)
{
    Races *races = (Races *)self;
    while (races->is_busy) {
        if (!races->overflow)
            races->overflow = races_new();
        races = (Races *)races->overflow;
    }
    races->is_busy = true;
    return &races->base;
}

static void on_launch_end(SimObserver *self, G_GNUC_UNUSED const SimLaunch *launch)
{
    ((Races *)self)->is_busy = false;
}

static void on_release(SimObserver *self, const SimObject *object)
{
    Races *races = (Races *)self;
    history_drop_shadow(&races->global, object->id);
}

SimObserver *races_new(void)
{
    Races *races = g_new(Races, 1);
    VectorLevel level = vector_level();
    *races = (Races){.base = {.spaces = 1 << PTX_GLOBAL | 1 << PTX_SHARED,
                              .skips_inputs = true,
                              .finds_mistakes = true,
                              .for_launch = for_launch,
                              .launch_began = on_launch,
                              .launch_ended = on_launch_end,
                              .block_began = on_block,
                              .access = on_access[level],
                              .sync = on_sync,
                              .released = on_release,
                              .is_screened = true},
                     .stamp = access_stamper(level),
                     .residents = g_ptr_array_new_with_free_func(resident_free),
                     .reported = g_hash_table_new(NULL, NULL)};
    ordering_init(&races->ordering);
    history_init(&races->global);
    return &races->base;
}

void races_free(SimObserver *self)
{
    Races *races = (Races *)self;
    if (!races)
        return;
    races_free(races->overflow);
    ordering_clear(&races->ordering);
    history_clear(&races->global);
    g_ptr_array_unref(races->residents);
    g_hash_table_unref(races->reported);
    g_free(races);
}
