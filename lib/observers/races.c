/* Checks each access against the stamps in its object's shadow, and leaves its own. Three things
 * keep that cheap: arrays that a launch cannot write are skipped, a dense access is checked as one
 * vector, and reads of a shared array are only noted until something writes it in the same phase.
 */
#include "observers/races.h"

#include "observers/conflict.h"

#include <string.h>

enum { MOST_NOTED_READS = 2048 };

typedef struct {
    uint32_t offsets[LANES];
    const SimSite *site;
    SimEchoes echoes; /* if it stands for several */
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
} Resident;

typedef struct {
    SimObserver base;
    VectorLevel level;
    Ordering ordering;
    History global;
    GPtrArray *residents; /* by slot */
    GHashTable *reported;
} Races;

static inline Resident *resident_of(const Races *races, const SimWarp *warp)
{
    return races->residents->pdata[warp->block->slot];
}

/* Too old to matter, or this very thread's. */
ALWAYS_INLINE bool is_harmless(const History *history, Stamp stamp, uint32_t lane)
{
    return stamp < history->floor || (stamp >= history->run && stamp % LANES == lane);
}

ALWAYS_INLINE bool all_harmless(const History *history, const Stamp *cells, LaneMask lanes)
{
    Stamp floor = history->floor;
    Stamp run = history->run;
    uint32_t suspect = 0;
    for (uint32_t lane = 0; lane < LANES; lane++)
        suspect |= lanes >> lane & (cells[lane] >= floor) &
                   ((cells[lane] < run) | (cells[lane] % LANES != lane));
    return !(suspect & 1);
}

ALWAYS_INLINE Role role_of(const Check *check)
{
    return check->access->kind == SIM_LOAD ? FIRST_READER
           : check->stamp & STAMP_ATOMIC   ? FIRST_UPDATER
                                           : WRITER;
}

/* For a dense access with a cell per lane. False, with nothing changed, if it needs a closer look.
 */
ALWAYS_INLINE bool check_dense(const Check *check, Shadow *shadow)
{
    const SimAccess *access = check->access;
    /* Lane 0 may be idle and lie before the object, where the spare cells are. */
    uint32_t first = (uint32_t)__builtin_ctz(access->lanes);
    ptrdiff_t start = (ptrdiff_t)(access->offsets[first] >> shadow->shift) - first;
    Role own = role_of(check);
    for (Role role = WRITER; role <= (own == FIRST_READER ? FIRST_READER : OTHER_READER); role++)
        if (shadow->cells[role] &&
            !all_harmless(check->history, shadow->cells[role] + start, access->lanes))
            return false;
    Stamp *cells = shadow_cells(shadow, own) + start;
    LaneMask lanes = access->lanes;
    Stamp stamp = check->stamp;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        Stamp on = -(lanes >> lane & 1);
        cells[lane] = ((stamp + lane) & on) | (cells[lane] & ~on);
    }
    return true;
}

/* Two of a kind are enough: if the first is ordered before the newest, the newest stands for both.
 */
ALWAYS_INLINE void note_one_of_many(const Check *check, Shadow *shadow, Role role, size_t cell,
                                    uint32_t lane)
{
    const History *history = check->history;
    Stamp *first = &shadow_cells(shadow, role)[cell];
    bool superseded = is_harmless(history, *first, lane) ||
                      ordered_by_barriers(check->block, history_event(history, *first)->when,
                                          *first % LANES, check->access->warp->index, lane);
    *(superseded ? first : &shadow_cells(shadow, role + 1)[cell]) = check->stamp + lane;
}

/* A bit for each role that the shadow has and that can conflict with this access. */
ALWAYS_INLINE uint32_t rival_roles(const Check *check, const Shadow *shadow)
{
    uint32_t roles = 0;
    for (Role role = WRITER; role < (check->access->kind == SIM_LOAD ? FIRST_READER : ROLES);
         role++)
        roles |= (uint32_t)(shadow->cells[role] != NULL) << role;
    return check->stamp & STAMP_ATOMIC ? roles & ~(1U << FIRST_UPDATER | 1U << OTHER_UPDATER)
                                       : roles;
}

ALWAYS_INLINE void check_cell(const Check *check, Shadow *shadow, uint32_t rivals, uint32_t lane,
                              uint32_t byte)
{
    size_t cell = byte >> shadow->shift;
    FOR_LANES_IN (role, rivals) {
        Stamp earlier = shadow->cells[role][cell];
        if (!is_harmless(check->history, earlier, lane) && !(earlier & check->stamp & STAMP_ATOMIC))
            conflict_examine(check, lane, byte, 1U << shadow->shift, earlier,
                             shadow->cells[WRITER] ? shadow->cells[WRITER][cell] : 0);
    }
    Role own = role_of(check);
    if (own == WRITER)
        shadow->cells[WRITER][cell] = check->stamp + lane;
    else if (!(check->access->site->flags & SITE_SPECULATIVE))
        note_one_of_many(check, shadow, own, cell, lane);
}

ALWAYS_INLINE void widen_extent(Shadow *shadow, const SimAccess *access)
{
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t on = -(access->lanes >> lane & 1);
        lowest = MIN(lowest, access->offsets[lane] | ~on);
        highest = MAX(highest, access->offsets[lane] & on);
    }
    shadow->lowest = MIN(shadow->lowest, lowest);
    shadow->highest = MAX(shadow->highest, (size_t)highest + access->size);
}

ALWAYS_INLINE bool is_one_address(const SimAccess *access)
{
    uint32_t first = access->offsets[__builtin_ctz(access->lanes)];
    uint32_t differs = 0;
    for (uint32_t lane = 0; lane < LANES; lane++)
        differs |= (access->offsets[lane] ^ first) & -(access->lanes >> lane & 1);
    return !differs;
}

static uint32_t element_size(const SimSite *site)
{
    return ptx_type_bits(site->instruction->types[0]) / 8;
}

VECTORISED(check_access, (Races * races, Resident *resident, const SimAccess *access, Moment when),
           (races, resident, access, when))
{
    bool is_shared = access->object->space == PTX_SHARED;
    History *history = is_shared ? &resident->shared : &races->global;
    const SimSite *site = access->site;
    /* A volatile store after a fence is a flag being raised. */
    bool is_atomic =
        site->flags & SITE_ATOMIC ||
        (site->flags & SITE_VOLATILE && access->kind == SIM_STORE && resident->order.fences);
    Event event = {when, site->index, access->kind,
                   access->kind == SIM_STORE && !access->is_dense && is_one_address(access),
                   access->lanes};
    Check check = {access,           &races->ordering,
                   &resident->order, history,
                   races->reported,  history_add(history, event) | (is_atomic ? STAMP_ATOMIC : 0)};

    uint32_t size = site->unused_bytes ? element_size(site) : access->size;
    Shadow *shadow = history_shadow(history, access->object, size);
    if (size >> shadow->shift == 0)
        shadow_refine(shadow, size);
    if (!is_shared)
        widen_extent(shadow, access);
    uint32_t cell_size = 1U << shadow->shift;
    if (access->is_dense && access->size == cell_size && !(site->flags & SITE_SPECULATIVE) &&
        check_dense(&check, shadow))
        return;
    shadow_cells(shadow, role_of(&check));
    uint32_t rivals = rival_roles(&check, shadow);
    FOR_LANES_IN (lane, access->lanes)
        for (uint32_t part = 0; part < access->size; part += cell_size)
            if (!(site->unused_bytes >> part & 1))
                check_cell(&check, shadow, rivals, lane, access->offsets[lane] + part);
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
        if (!read->echoes.count)
            check_access[races->level](races, resident, &access, read->when);
        for (uint32_t i = 0; i < read->echoes.count; i++) {
            SimEcho echo = read->echoes.loads[i];
            uint32_t offsets[LANES];
            FOR_LANES (lane)
                offsets[lane] = read->offsets[lane] + (uint32_t)(echo.offset - read->echoes.offset);
            access.site = echo.site;
            access.offsets = offsets;
            check_access[races->level](races, resident, &access, read->when);
        }
    }
}

/* True if the load needs no check, at least for now. */
ALWAYS_INLINE bool put_off(Resident *resident, const SimAccess *load, SimEchoes echoes)
{
    if (load->object->space == PTX_GLOBAL)
        return !sim_may_write(load->warp, load->object);
    if (resident->eager & eager_bit(load->object) || resident->read_count == MOST_NOTED_READS)
        return false;
    NotedRead *read = &resident->reads[resident->read_count++];
    FOR_LANES (lane)
        read->offsets[lane] = load->offsets[lane];
    read->site = load->site;
    read->echoes = echoes;
    read->object = load->object;
    read->warp = load->warp;
    read->when = moment_now(&resident->order, load->warp->index);
    read->lanes = load->lanes;
    read->size = (uint8_t)load->size;
    read->is_dense = load->is_dense;
    return true;
}

static bool on_skim(SimObserver *self, const SimAccess *lowest, SimEchoes echoes)
{
    return put_off(resident_of((Races *)self, lowest->warp), lowest, echoes);
}

VECTORISED(on_access, (SimObserver * self, const SimAccess *access), (self, access))
{
    Races *races = (Races *)self;
    Resident *resident = resident_of(races, access->warp);
    const SimObject *object = access->object;
    if (access->kind == SIM_LOAD && put_off(resident, access, (SimEchoes){0}))
        return;
    if (object->space == PTX_SHARED && !(resident->eager & eager_bit(object)))
        enter_noted_reads(races, resident,
                          resident->read_count == MOST_NOTED_READS ? ~resident->eager
                                                                   : eager_bit(object));
    check_access[races->level](races, resident, access,
                               moment_now(&resident->order, access->warp->index));
    if (access->site->flags & SITE_ACQUIRES)
        ordering_use_flag(&races->ordering, &resident->order, access);
}

static void start_phase(Resident *resident)
{
    history_forget(&resident->shared);
    resident->eager = 0;
    resident->read_count = 0;
}

static void on_sync(SimObserver *self, const SimSync *sync)
{
    Races *races = (Races *)self;
    Resident *resident = resident_of(races, sync->warp);
    ordering_sync(&races->ordering, &resident->order, sync);
    if (sync->kind == SIM_SYNC_BLOCK)
        start_phase(resident);
}

static void resident_free(void *data)
{
    Resident *resident = data;
    block_order_clear(&resident->order);
    history_clear(&resident->shared);
    g_free(resident->reads);
    g_free(resident);
}

static void on_block(SimObserver *self, const SimBlock *block)
{
    Races *races = (Races *)self;
    while (block->slot >= races->residents->len) {
        Resident *added = g_new0(Resident, 1);
        history_init(&added->shared);
        added->reads = g_new(NotedRead, MOST_NOTED_READS);
        g_ptr_array_add(races->residents, added);
    }
    Resident *resident = races->residents->pdata[block->slot];
    const SimLaunch *launch = block->launch;
    if (resident->kernel != launch->kernel || resident->dynamic_shared != launch->dynamic_shared)
        history_drop_shadows(&resident->shared);
    resident->kernel = launch->kernel;
    resident->dynamic_shared = launch->dynamic_shared;
    uint32_t threads = launch->block.x * launch->block.y * launch->block.z;
    block_order_start(&resident->order, (uint32_t)block->number, (threads + LANES - 1) / LANES);
    start_phase(resident);
}

static void on_launch(SimObserver *self, const SimLaunch *launch)
{
    (void)launch;
    Races *races = (Races *)self;
    history_forget(&races->global);
    ordering_reset(&races->ordering);
    g_hash_table_remove_all(races->reported);
    g_ptr_array_set_size(races->residents, (gint)MIN(races->residents->len, 1));
}

static void on_release(SimObserver *self, const SimObject *object)
{
    history_drop_shadow(&((Races *)self)->global, object->id);
}

static SimObserver *on_fork(SimObserver *self)
{
    /* The twins' shadows take the place of these, so that memory does not double. */
    history_drop_shadows(&((Races *)self)->global);
    return races_new();
}

static bool twins_agree(SimObserver *const *twins, uint32_t count)
{
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = 0; b < a; b++)
            if (histories_overlap(&((const Races *)twins[a])->global,
                                  &((const Races *)twins[b])->global))
                return false;
    return true;
}

static void on_join(SimObserver *self, SimObserver *twin, bool keep)
{
    (void)self;
    (void)keep;
    races_free(twin);
}

SimObserver *races_new(void)
{
    Races *races = g_new(Races, 1);
    VectorLevel level = vector_level();
    *races = (Races){.base = {.spaces = 1 << PTX_GLOBAL | 1 << PTX_SHARED,
                              .launch_began = on_launch,
                              .block_began = on_block,
                              .access = on_access[level],
                              .skim = on_skim,
                              .landed = on_access[level],
                              .sync = on_sync,
                              .released = on_release,
                              .fork = on_fork,
                              .agree = twins_agree,
                              .join = on_join},
                     .level = level,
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
    ordering_clear(&races->ordering);
    history_clear(&races->global);
    g_ptr_array_unref(races->residents);
    g_hash_table_unref(races->reported);
    g_free(races);
}
