/* Finds the objects that compiled code reaches, and checks its accesses for all but their bounds.
 * Neighbouring or equal addresses that only the screen watches have checks of their own. */
#include "sim/bet/marking.h"
#include "sim/exec/store.h"
#include "sim/native/native.h"

Window *windows_new(const NativeCode *code)
{
    const GPtrArray *stretches = code->stretches;
    const Stretch *last = stretches->len ? stretches->pdata[stretches->len - 1] : NULL;
    Window *windows = g_aligned_alloc0(last ? last->first_window + last->groups->len : 0,
                                       sizeof(Window), _Alignof(Window));
    for (guint i = 0; i < stretches->len; i++) {
        const Stretch *stretch = stretches->pdata[i];
        for (guint g = 0; g < stretch->groups->len; g++)
            windows[stretch->first_window + g].group = stretch_group(stretch, g);
    }
    return windows;
}

/* ---- Any access ---- */

ALWAYS_INLINE void find_place(const Lanes *lanes, const Window *window, uint32_t lower,
                              uint32_t upper, Place *place)
{
    uint32_t step = window->step;
    if (step == UNEVEN) {
        /* Some warps may be dense where others are not. */
        uint32_t first = first_lane(lanes->active);
        uint32_t origin = window->offsets[first] - first * window->size;
        uint32_t gaps = window->lane_stride;
        FOR_LANES (lane) {
            place->offsets[lane] = window->offsets[lane] + lower;
            gaps |= (window->offsets[lane] ^ (origin + (uint32_t)lane * window->size)) &
                    lanes->on32[lane];
        }
        step = gaps ? UNEVEN : window->size;
    } else {
        FOR_HALF (k) {
            place->offsets[k] = lower + (uint32_t)k * step;
            place->offsets[HALF + k] = upper + (uint32_t)k * step;
        }
    }
    place->object = window->object;
    place->region = window->region;
    place->start = window->start;
    place->lane_stride = window->lane_stride;
    place->lanes = lanes->active;
    place->step = step;
    place->owner = NULL;
    place->continues = false;
    place->is_dense = window->step == window->size && upper == lower + HALF * step;
}

#define CHECK_PARAMETERS                                                               \
    (Lanes * lanes, const Window *window, uint32_t op, uint32_t lower, uint32_t upper, \
     const void *stored G_GNUC_UNUSED)
#define CHECK_ARGUMENTS (lanes, window, op, lower, upper, stored)
#define CHECK(name) VECTORISED_TO(bool, return, name, CHECK_PARAMETERS, CHECK_ARGUMENTS)

CHECK(check_load)
{
    Warp *warp = WARP_OF(lanes);
    Place place;
    find_place(lanes, window, lower, upper, &place);
    if (!place_is_defined(&place, window->size))
        return false;
    place_screen(warp, warp->worker->program->ops + op, &place, SIM_LOAD, window->size, NULL);
    return true;
}

CHECK(announce_load)
{
    Warp *warp = WARP_OF(lanes);
    Place place;
    find_place(lanes, window, lower, upper, &place);
    place_tell_observers(warp, warp->worker->program->ops + op, &place, SIM_LOAD, window->size,
                         NULL);
    return true;
}

CHECK(check_store)
{
    Warp *warp = WARP_OF(lanes);
    const Op *store = warp->worker->program->ops + op;
    Place place;
    find_place(lanes, window, lower, upper, &place);
    if (warp->state > WARP_CHANGED_MODE)
        return false;
    if (!warp->worker->lane_order)
        return place_admit_store(warp, store, &place, window->size, stored);
    place_store(warp, store, &place, window->size, stored);
    return false;
}

/* ---- Halves of a warp ---- */

/* Only in shared memory can an idle lane's be negative, and only there is it always small. */
ALWAYS_INLINE int64_t half_start(uint32_t offset, bool is_global)
{
    return is_global ? (int64_t)offset : (int32_t)offset;
}

ALWAYS_INLINE void mark(Lanes *lanes, const Window *window, int64_t lower, int64_t upper,
                        bool is_global, SimAccessKind kind)
{
    const Warp *warp = WARP_OF(lanes);
    Screen *screen = warp->worker->screen;
    Marking marking = is_global ? marking_of_global(screen, warp->base.index, window->marks, kind)
                                : marking_of_shared(screen, warp->base.index, window->marks, kind);
    if (kind == SIM_LOAD && !window->step)
        mark_halves(&marking, lower, upper, lanes->active, 0, window->size);
    else
        mark_halves(&marking, lower, upper, lanes->active, 1, window->size);
}

ALWAYS_INLINE bool is_below_prefix(const Window *window, uint32_t lower, uint32_t upper)
{
    return (size_t)MAX(lower, upper) + (size_t)(HALF - 1) * window->step + window->size <=
           ((const Region *)window->region)->defined_prefix;
}

#define LOAD_IN_HALVES(name, is_global)                                            \
    CHECK(name)                                                                    \
    {                                                                              \
        if (!is_below_prefix(window, lower, upper))                                \
            return check_load[WARP_OF(lanes)->worker->sim->level] CHECK_ARGUMENTS; \
        mark(lanes, window, lower, upper, is_global, SIM_LOAD);                    \
        return true;                                                               \
    }
LOAD_IN_HALVES(check_global_load, true)
LOAD_IN_HALVES(check_shared_load, false)

ALWAYS_INLINE void admit_store(Lanes *lanes, const Window *window, uint32_t lower, uint32_t upper,
                               bool is_global)
{
    Region *region = window->region;
    if (is_global && window->undo_states) {
        uint32_t last = (HALF - 1) * window->size;
        const uint32_t edges[] = {lower, lower + last, upper, upper + last};
        for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
            undo_save(window->object, window->undo_states, edges[i]);
    }
    if (window->marks)
        mark(lanes, window, half_start(lower, is_global), half_start(upper, is_global), is_global,
             SIM_STORE);
    if (!region->defined || is_below_prefix(window, lower, upper))
        return;
    bool concurrent = is_global && WARP_OF(lanes)->worker->concurrent;
    define_half(region, half_start(lower, is_global), lanes->active & (LaneMask)low_bits(HALF),
                window->size, concurrent);
    define_half(region, half_start(upper, is_global), lanes->active >> HALF, window->size,
                concurrent);
    if (!is_global)
        region_extend_prefix(region);
}

#define STORE_IN_HALVES(name, is_global)                     \
    CHECK(name)                                              \
    {                                                        \
        (void)op;                                            \
        admit_store(lanes, window, lower, upper, is_global); \
        return true;                                         \
    }
STORE_IN_HALVES(check_global_store, true)
STORE_IN_HALVES(check_shared_store, false)

/* False if the general check is needed after all. */
static bool choose_marks(const Warp *warp, Window *window, const Op *op, SimAccessKind kind)
{
    Screen *screen = warp->worker->screen;
    Object *object = window->object;
    if (!screen)
        return true;
    MarkTable *table = object->base.space == PTX_GLOBAL
                           ? screen_use_table(screen, object, op, kind, window->size)
                           : NULL;
    if (!screen->marks_cells)
        return true;
    window->marks =
        table ? (void *)table : screen->shared[(Region *)window->region - warp->block->shared];
    return marks_in_halves(kind, window->step, window->size,
                           table ? table->shift : screen->shared_shift);
}

static void choose_check(const Warp *warp, Window *window, const AccessGroup *group)
{
    const Op *op = group->first;
    const Worker *worker = warp->worker;
    const Region *region = window->region;
    Object *object = window->object;
    PtxSpace space = object->base.space;
    VectorLevel level = worker->sim->level;
    bool is_global = space == PTX_GLOBAL;
    bool is_unobserved = !worker->watching[space].count &&
                         (space == PTX_SHARED || (is_global && worker_may_write(worker, object)));
    if (op->kind == OP_LOAD) {
        if (worker_observes_loads(worker, object))
            window->announce = announce_load[level];
        bool has_marks = worker_watches_loads(worker, object, op->flags & OP_CANNOT_RACE);
        bool in_halves = has_marks && is_unobserved && choose_marks(warp, window, op, SIM_LOAD);
        window->check = !in_halves || !window->marks ? check_load[level]
                        : is_global                  ? check_global_load[level]
                                                     : check_shared_load[level];
        if (!window->lane_stride &&
            (!has_marks || (is_unobserved && (!window->marks || group->is_overwritten))))
            window->plain_below = &region->defined_prefix;
        return;
    }
    window->check = check_store[level];
    if (!is_unobserved || worker->lane_order || !choose_marks(warp, window, op, SIM_STORE))
        return;
    if (is_global && worker->bet && worker_may_read(worker, object))
        window->undo_states = undo_open(worker->bet, object);
    if (!window->marks && !window->undo_states)
        window->plain_below = &region->defined_prefix;
    if (window->step == window->size)
        window->check = (is_global ? check_global_store : check_shared_store)[level];
}

static bool footprint_is_defined(const Region *region, GBytes *footprint, uint32_t start)
{
    gsize size = 0;
    const uint64_t *needed = g_bytes_get_data(footprint, &size);
    const uint64_t *defined = region->defined + start / 64;
    uint64_t missing = 0;
    uint64_t carried = 0;
    for (size_t word = 0; word < size / sizeof *needed; word++) {
        missing |= (needed[word] << start % 64 | carried) & ~*defined++;
        carried = needed[word] >> 1 >> (63 - start % 64);
    }
    return !missing && !(carried && carried & ~*defined);
}

bool window_is_plain(const Window *window, uint32_t lower, uint32_t upper)
{
    const Region *region = window->region;
    GBytes *footprint = ((const AccessGroup *)window->group)->footprint;
    return window->plain_below == &region->defined_prefix &&
           footprint_is_defined(region, footprint, lower) &&
           (upper == lower || footprint_is_defined(region, footprint, upper));
}

bool window_overhangs(const Lanes *lanes, const Window *window, int64_t lower, int64_t upper)
{
    if (!window->room || ((const Object *)window->object)->base.space != PTX_SHARED)
        return false;
    int64_t step = window->step;
    int64_t last_start = (int64_t)window->room - 1 + (HALF - 1) * step;
    FOR_LANES_IN (lane, half_edges(lanes->active))
        if ((uint64_t)(lane < HALF ? lower : upper) + (uint64_t)(lane % HALF * step) >
            (uint64_t)last_start)
            return false;
    return true;
}

void window_locate(Lanes *lanes, Window *window, uint64_t address)
{
    static const size_t nothing = 0;
    Warp *warp = WARP_OF(lanes);
    const AccessGroup *group = window->group;
    const Op *op = group->first;
    /* Each warp has the same local array in a place of its own. */
    if (window->lane_stride && address - window->base < window->room) {
        window->owner = lanes;
        window->region = &warp->local;
        window->bytes = warp->local.bytes + window->start;
        return;
    }
    uint64_t shift = op->space == PTX_SHARED ? SHARED_WINDOW : 0;
    uint64_t base = 0;
    Place place;
    window->room = 0;
    if (!place_near(warp, address + shift, &place, &base))
        return;
    const Object *object = place.object;
    /* Compiled code reads before it checks, and a kernel may free what is on its heap. */
    if (!place.region->bytes || place.owner || object->on_heap ||
        !space_admits(op->space, object->base.space) || object->base.size < group_reach(group) ||
        (place.lane_stride != 0) != group->is_local ||
        (op->kind == OP_STORE ? object->base.space == PTX_CONST
                              : !group->is_observed && worker_observes_loads(warp->worker, object)))
        return;
    *window = (Window){.base = base - shift,
                       .room = MIN(object->base.size, REACHABLE_BYTES - 1) - group_reach(group) + 1,
                       .bytes = place.region->bytes + place.start,
                       .plain_below = &nothing,
                       .size = access_size(op),
                       .step = group->step,
                       .region = place.region,
                       .owner = lanes,
                       .lane_stride = place.lane_stride,
                       .start = place.start,
                       .object = place.object,
                       .group = group};
    choose_check(warp, window, group);
}
