/* Shows cheaply that a launch has no race, or else loses the bet. It knows the order that
 * __syncthreads and __syncwarp give, and no other; a race's details are the detector's to find. */
#include "sim/bet/marking.h"
#include "sim/exec/access.h"
#include "sim/pages.h"

#include <string.h>

/* How a launch has used a global object, in any of its cells. */
enum { LOADS = 1, STORES = 2, UPDATES = 4, REPEATED_STORES = 8, NONCOHERENT_LOADS = 16 };

/* ---- Tickets ---- */

void screen_begin(Sim *sim, Bet *bet, const SimLaunch *launch)
{
    double threads =
        (double)launch->block_count * (double)align_up(sim_dim_volume(launch->block), LANES);
    if (!sim->next_mark || sim->next_mark > LAST_MARK / 2 ||
        sim->next_mark + 4 * threads * TICKET > LAST_MARK) {
        for (guint i = 0; i < sim->memory.objects->len; i++)
            mark_table_free(sim->memory.objects->pdata[i]);
        sim->next_mark = RESERVED_MARKS;
    }
    bet->floor = (Mark)sim->next_mark;
    sim->next_mark += RESERVED_MARKS;
}

static void take_lease(Screen *screen)
{
    uint64_t start = __atomic_fetch_add(&screen->worker->sim->next_mark, LEASE, __ATOMIC_RELAXED);
    if (start > LAST_MARK) {
        bet_lose(screen->worker);
        return;
    }
    if (start != screen->lease_end)
        screen->block.first = screen->next = (Mark)start;
    screen->lease_end = (Mark)start + LEASE;
}

void screen_renew_tickets(Screen *screen)
{
    if (screen->lease_end - screen->next < screen->block.span)
        take_lease(screen);
    screen->block.now = screen->next;
    screen->next += screen->block.span;
    screen->block_has_met = false;
}

/* A spare half-warp's worth lies at each end, for idle lanes. */
static size_t shared_bytes(const Screen *screen, uint32_t slot)
{
    size_t cells = worker_shared_object(screen->worker, slot)->base.size >> screen->shared_shift;
    return (cells + 1 + LANES) * sizeof(Mark);
}

static void begin_phase(Screen *screen)
{
    if (screen->shared_next > LAST_MARK / 2) {
        for (uint32_t slot = 1; slot < screen->worker->program->shared->len; slot++)
            memset(screen->shared[slot] - HALF, 0, shared_bytes(screen, slot));
        screen->shared_next = RESERVED_MARKS;
    }
    screen->shared_floor = screen->shared_next;
    screen->shared_next += RESERVED_MARKS;
    screen->have_tickets = 0;
    screen->have_met = UINT32_MAX;
    screen->block_has_met = true;
}

void screen_review(Screen *screen)
{
    uint32_t doubt = 0;
    for (uint32_t k = 0; k < HALF; k++)
        doubt |= screen->doubts[k];
    if (doubt)
        bet_lose(screen->worker);
}

static void on_block(SimObserver *observer, const SimBlock *block)
{
    Screen *screen = (Screen *)observer;
    /* An earlier block is waiting, and its marks would be taken for this one's. */
    if (block->slot != 0)
        bet_lose(screen->worker);
    if (screen->lease_end - screen->next < LEASE / 4 && screen->marks_cells)
        take_lease(screen);
    screen->block.first = screen->next;
    begin_phase(screen);
}

/* OP_CANNOT_RACE counts on all threads going on from one barrier. */
static bool is_at_one_barrier(const Block *block)
{
    const Op *next = block->warps[first_lane(block->live)]->pc;
    FOR_LANES_IN (index, block->live) {
        const Warp *warp = block->warps[index];
        if (warp->pc != next)
            return false;
        for (uint32_t i = 0; i < warp->path_count; i++)
            if (warp->paths[i].pc != next)
                return false;
    }
    return true;
}

static void on_sync(SimObserver *observer, const SimSync *sync)
{
    Screen *screen = (Screen *)observer;
    if (sync->kind == SIM_SYNC_WARP && sync->whole_warp)
        screen->have_met |= 1U << sync->warp->index;
    if (sync->kind != SIM_SYNC_BLOCK)
        return;
    if (screen->marks_cells && screen->worker->program->has_raceless_loads &&
        !is_at_one_barrier(((const Warp *)sync->warp)->block))
        bet_lose(screen->worker);
    begin_phase(screen);
}

/* ---- Accesses ---- */

ALWAYS_INLINE void mark_spaced(const Marking *marking, const Place *place, uint32_t spacing)
{
    uint32_t at_once = HALF / spacing;
    for (uint32_t lane = 0; lane < LANES; lane += at_once) {
        LaneMask lanes = place->lanes >> lane & (LaneMask)low_bits(at_once);
        if (!lanes)
            continue;
        uint32_t first = first_lane(lanes);
        Mark *cells = marking->cells + (place->offsets[lane + first] >> marking->shift) -
                      (size_t)first * spacing;
        mark_side_by_side(marking, cells, lanes, marking->mine + lane * TICKET, spacing);
    }
}

ALWAYS_INLINE void mark_place(Marking *marking, const Place *place, uint32_t size)
{
    if (marks_in_halves(marking->kind, place->step, size, marking->shift)) {
        mark_halves(marking, place_half_start(place, 0), place_half_start(place, 1), place->lanes,
                    place->step, size);
        return;
    }
    bool may_be_spaced = !marking->is_global && size == 1U << marking->shift;
    if (may_be_spaced && place->step == 2 * size) {
        mark_spaced(marking, place, 2);
        return;
    }
    if (may_be_spaced && place->step == 4 * size) {
        mark_spaced(marking, place, 4);
        return;
    }
    uint32_t count = MAX(size >> marking->shift, 1);
    for (uint32_t i = 0; i < count; i++)
        FOR_LANES_IN (lane, place->lanes)
            mark_cell(marking, (place->offsets[lane] >> marking->shift) + i,
                      marking->mine + lane * TICKET);
}

G_GNUC_NO_INLINE static void open_table(Screen *screen, Object *object, uint32_t size)
{
    Bet *bet = screen->bet;
    pthread_mutex_lock(&bet->lock);
    if (!object->marks || object->marks->bet != bet->id) {
        mark_table_open(object, size);
        g_ptr_array_add(bet->marked, object);
        __atomic_store_n(&object->marks->bet, bet->id, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&bet->lock);
}

G_GNUC_NO_INLINE static void add_uses(Screen *screen, MarkTable *table, uint32_t more)
{
    uint32_t uses = __atomic_or_fetch(&table->uses, more, __ATOMIC_RELAXED);
    if ((uses & UPDATES && uses & (LOADS | STORES)) || (uses & REPEATED_STORES && uses & LOADS) ||
        (uses & NONCOHERENT_LOADS && uses & STORES))
        bet_lose(screen->worker);
}

ALWAYS_INLINE MarkTable *use_table(Screen *screen, Object *object, uint32_t size, uint32_t uses)
{
    MarkTable *table = __atomic_load_n(&object->marks, __ATOMIC_ACQUIRE);
    if (G_UNLIKELY(!table || __atomic_load_n(&table->bet, __ATOMIC_ACQUIRE) != screen->bet->id)) {
        open_table(screen, object, size);
        table = object->marks;
    }
    if (G_UNLIKELY(uses & ~__atomic_load_n(&table->uses, __ATOMIC_RELAXED)))
        add_uses(screen, table, uses);
    return table;
}

static bool stores_one_value(const Program *program, const Op *op)
{
    return op->kind == OP_STORE && op_operand_count(op) == 2 &&
           (program_value(program, op->values[1])->kind == VALUE_LITERAL ||
            program_value(program, op->values[1])->kind == VALUE_PARAM);
}

/* Threads may all set a flag to one value, in an array that the launch does not read. */
G_GNUC_NO_INLINE static void mark_one_value(Marking marking, const Place *place, uint32_t size,
                                            const uint8_t *value)
{
    Screen *screen = marking.screen;
    Mark floor = marking.tickets.floor;
    FOR_LANES_IN (lane, place->lanes) {
        size_t cell = place->offsets[lane] >> marking.shift;
        split_row_of(&marking, cell);
        screen->doubts[0] |= marking.cells[cell] >= floor &&
                             memcmp(place->region->bytes + place->offsets[lane], value, size) != 0;
    }
    FOR_LANES_IN (lane, place->lanes) {
        Mark *at = &marking.cells[place->offsets[lane] >> marking.shift];
        Mark old = *at;
        if (old != floor + WRITTEN_BY_STRANGERS)
            *at = floor + WRITTEN_BY_STRANGERS;
        screen->weight += floor + WRITTEN_BY_STRANGERS - mark_weight(floor, old);
    }
    use_table(screen, place->object, size, REPEATED_STORES);
}

MarkTable *screen_use_table(Screen *screen, Object *object, const Op *op, SimAccessKind kind,
                            uint32_t size)
{
    uint32_t uses = kind == SIM_STORE ? STORES : LOADS;
    uses |= screen->marks_cells && op->site->order & ORDER_NONCOHERENT ? NONCOHERENT_LOADS : 0;
    return use_table(screen, object, size, uses);
}

ALWAYS_INLINE void screen_global(Screen *screen, const Warp *warp, const Op *op, const Place *place,
                                 SimAccessKind kind, uint32_t size, const uint8_t *stored)
{
    const SimSite *site = op->site;
    if (kind == SIM_LOAD && !worker_may_write(screen->worker, place->object))
        return;
    if (G_UNLIKELY(kind == SIM_UPDATE || site->flags & SITE_ATOMIC)) {
        use_table(screen, place->object, size, UPDATES);
        if (screen->marks_cells && sim_scope(site->order) != SIM_SCOPE_DEVICE)
            bet_lose(screen->worker);
        if (kind != SIM_UPDATE)
            turn_take(screen->worker);
        return;
    }
    MarkTable *table = screen_use_table(screen, place->object, op, kind, size);
    if (!screen->marks_cells)
        return;
    Marking marking = marking_of_global(screen, warp->base.index, table, kind);
    if (kind == SIM_STORE && place->step != size && size == 1U << table->shift &&
        stores_one_value(screen->worker->program, op) &&
        !worker_may_read(screen->worker, place->object))
        mark_one_value(marking, place, size, stored + (size_t)first_lane(place->lanes) * size);
    else
        mark_place(&marking, place, size);
}

ALWAYS_INLINE void screen_shared(Screen *screen, const Warp *warp, const Place *place,
                                 SimAccessKind kind, uint32_t size)
{
    Marking marking = marking_of_shared(screen, warp->base.index,
                                        screen->shared[place->region - warp->block->shared], kind);
    mark_place(&marking, place, size);
}

#define SCREEN_ACCESS(name, kind)                                                              \
    VECTORISED(                                                                                \
        name,                                                                                  \
        (Warp * warp, const Op *op, const Place *place, uint32_t size, const uint8_t *stored), \
        (warp, op, place, size, stored))                                                       \
    {                                                                                          \
        Screen *screen = warp->worker->screen;                                                 \
        if (G_UNLIKELY(warp->issuing || place->owner) && screen->marks_cells)                  \
            bet_lose(warp->worker);                                                            \
        else if (place->object->base.space == PTX_GLOBAL)                                      \
            screen_global(screen, warp, op, place, kind, size, stored);                        \
        else if (place->object->base.space == PTX_SHARED && screen->marks_cells &&             \
                 !(op->flags & OP_CANNOT_RACE))                                                \
            screen_shared(screen, warp, place, kind, size);                                    \
    }
SCREEN_ACCESS(screen_load, SIM_LOAD)
SCREEN_ACCESS(screen_store, SIM_STORE)
SCREEN_ACCESS(screen_update, SIM_UPDATE)

Screen *screen_new(Worker *worker)
{
    const Program *program = worker->program;
    Screen *screen = g_aligned_alloc(1, sizeof(Screen), _Alignof(Screen));
    *screen = (Screen){
        .observer = {.block_began = on_block, .sync = on_sync},
        .worker = worker,
        .bet = worker->bet,
        .marks_cells = worker->bet->screens_races,
        .block = {.floor = worker->bet->floor,
                  .span = (Mark)align_up(sim_dim_volume(worker->launch->block), LANES) * TICKET},
        .shared_next = RESERVED_MARKS,
        .shared_shift = (uint32_t)__builtin_ctz(program->shared_store_sizes | 16),
        .shared = g_new0(Mark *, program->shared->len)};
    for (uint32_t slot = 1; slot < program->shared->len; slot++)
        screen->shared[slot] = (Mark *)pages_new(shared_bytes(screen, slot)) + HALF;
    VectorLevel level = worker->sim->level;
    worker->screen_access[SIM_LOAD] = screen_load[level];
    worker->screen_access[SIM_STORE] = screen_store[level];
    worker->screen_access[SIM_UPDATE] = screen_update[level];
    return screen;
}

SimObserver *screen_observer(Screen *screen)
{
    return &screen->observer;
}

void screen_free(Screen *screen)
{
    if (!screen)
        return;
    Sim *sim = screen->worker->sim;
    screen_review(screen);
    screen->bet->weight += screen->weight;
    for (uint32_t k = 0; k < HALF; k++)
        screen->bet->weight += screen->weights[k];
    if (sim->next_mark == screen->lease_end)
        sim->next_mark = screen->next;
    for (uint32_t slot = 1; slot < screen->worker->program->shared->len; slot++)
        pages_free(screen->shared[slot] - HALF, shared_bytes(screen, slot));
    g_free(screen->shared);
    g_aligned_free(screen);
}

bool screen_end(const Bet *bet)
{
    if (bet->worker_count == 1)
        return true;
    Mark weight = 0;
    for (guint i = 0; i < bet->marked->len; i++)
        weight += mark_table_weigh(((Object *)bet->marked->pdata[i])->marks, bet->floor);
    return weight == bet->weight;
}
