/* How a kernel uses Hopper's copy engine: whether anyone works while it loads, and who gives the
 * orders. A load is in flight from its start until some thread has waited for its mbarrier. */
#include "judge/trial.h"

/* What is on its way to one mbarrier. */
typedef struct {
    uint32_t slot; /* of the block that it fills */
    uint64_t barrier;
    uint64_t bytes, overlapped;
} Flight;

/* Of one resident block, a bit for each warp. */
typedef struct {
    uint32_t loading, multiplying;
} Roles;

typedef struct {
    SimObserver observer;
    Session *session;
    GArray *flights, *roles;
    Measure overlapped, mixed;
} Pipelines;

static void blame(Measure *measure, const SimSite *site)
{
    measure->file = site->line.file;
    measure->line = site->line.line;
}

static Flight *flight_to(Pipelines *pipelines, const SimBlock *block, uint64_t barrier)
{
    for (guint i = 0; i < pipelines->flights->len; i++) {
        Flight *flight = &g_array_index(pipelines->flights, Flight, i);
        if (flight->slot == block->slot && flight->barrier == barrier)
            return flight;
    }
    g_array_append_val(pipelines->flights, ((Flight){block->slot, barrier, 0, 0}));
    return &g_array_index(pipelines->flights, Flight, pipelines->flights->len - 1);
}

static void note_work(Pipelines *pipelines, const SimBlock *block)
{
    for (guint i = 0; i < pipelines->flights->len; i++) {
        Flight *flight = &g_array_index(pipelines->flights, Flight, i);
        if (flight->slot == block->slot)
            flight->overlapped = flight->bytes;
    }
}

static void take_role(Pipelines *pipelines, const SimAccess *access, bool loads)
{
    Roles *roles = &g_array_index(pipelines->roles, Roles, access->warp->block->slot);
    uint32_t mixed_before = roles->loading & roles->multiplying;
    *(loads ? &roles->loading : &roles->multiplying) |= 1U << access->warp->index;
    pipelines->mixed.value += mixed_before != (roles->loading & roles->multiplying);
    if (loads && roles->multiplying >> access->warp->index & 1)
        blame(&pipelines->mixed, access->site);
}

static void block_began(SimObserver *self, const SimBlock *block)
{
    GArray *roles = ((Pipelines *)self)->roles;
    g_array_set_size(roles, MAX(roles->len, block->slot + 1));
    g_array_index(roles, Roles, block->slot) = (Roles){0, 0};
}

static void accessed(SimObserver *self, const SimAccess *access)
{
    Pipelines *pipelines = (Pipelines *)self;
    const SimPending *pending = access->pending;
    SiteKind kind = access->site->kind;
    if (pending && pending->queue == SIM_QUEUE_MBARRIER && access->kind == SIM_STORE) {
        flight_to(pipelines, sim_access_owner(access), pending->barrier)->bytes +=
            (uint64_t)access->size * (uint32_t)__builtin_popcount(access->lanes);
        blame(&pipelines->overlapped, access->site);
        take_role(pipelines, access, true);
    } else if (pending && pending->queue == SIM_QUEUE_PRODUCTS) {
        note_work(pipelines, access->warp->block);
        take_role(pipelines, access, false);
    } else if (!pending && (kind == SITE_LOAD || kind == SITE_STORE || kind == SITE_MATRIX)) {
        note_work(pipelines, access->warp->block);
    }
}

static void synced(SimObserver *self, const SimSync *sync)
{
    Pipelines *pipelines = (Pipelines *)self;
    if (sync->kind != SIM_SYNC_WAIT)
        return;
    Flight *flight = flight_to(pipelines, sync->warp->block, sync->key);
    pipelines->overlapped.value += (double)flight->overlapped;
    flight->bytes = flight->overlapped = 0;
}

static Pipelines watch_pipelines(void)
{
    g_autoptr(GArray) flights = g_array_new(false, false, sizeof(Flight));
    g_autoptr(GArray) roles = g_array_new(false, true, sizeof(Roles));
    Pipelines pipelines = {
        .observer = {.spaces = 1U << PTX_SHARED,
                     .block_began = block_began,
                     .access = accessed,
                     .sync = synced},
        .flights = flights,
        .roles = roles,
        .overlapped = {.what = "bytes that the engine loads while threads work"},
        .mixed = {.what = "warps that both load and multiply"},
    };
    watch_again(counted_session()->kind.variant, &pipelines.observer, &pipelines.session);
    return pipelines;
}

Measure overlapped_bulk_bytes(void)
{
    return watch_pipelines().overlapped;
}

Measure warps_with_both_roles(void)
{
    return watch_pipelines().mixed;
}
