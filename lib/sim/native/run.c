/* Runs a warp through compiled stretches, and does for them what needs the simulator: finding
 * objects, checks beyond bounds, stores and branches. */
#include "sim/exec/store.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"
#include "sim/native/native.h"

ALWAYS_INLINE void interpret(Warp *warp, const Op *op)
{
    warp->pc++;
    warp->worker->executed++;
    if (warp->tainted)
        undefined_step(warp, op);
    else
        op->run(&warp->lanes, &op->operands);
}

void native_profile(Warp *warp)
{
    while (warp->state == WARP_RUNNING) {
        profile_note(&warp->worker->profiles[warp->pc - warp->worker->program->ops], warp,
                     warp->pc);
        interpret(warp, warp->pc);
    }
}

static void locate(Lanes *lanes, StretchIo *io, uint32_t index, uint64_t address)
{
    static const size_t nothing = 0;
    Warp *warp = WARP_OF(lanes);
    const AccessGroup *group = stretch_group(io->stretch, index);
    const Op *op = group->first;
    Window *window = &io->windows[io->stretch->first_window + index];
    uint64_t shift = op->space == PTX_SHARED ? SHARED_WINDOW : 0;
    uint64_t base = 0;
    Place place;
    window->room = 0;
    if (!place_near(warp, address + shift, &place, &base))
        return;
    const Object *object = place.object;
    /* Compiled code reads before it examines, and a kernel may free what is on its heap. */
    if (!place.region->bytes || object->on_heap || !space_admits(op->space, object->base.space) ||
        object->base.size < group_reach(group) || (place.lane_stride != 0) != group->is_local ||
        (op->kind == OP_STORE && object->base.space == PTX_CONST))
        return;
    bool is_plain = op->kind == OP_LOAD && !group->is_local &&
                    !worker_watches_loads(warp->worker, object, op->flags & OP_CANNOT_RACE);
    *window = (Window){.base = base - shift,
                       .room = MIN(object->base.size, REACHABLE_BYTES - 1) - group_reach(group) + 1,
                       .bytes = place.region->bytes + place.start,
                       .plain_below = is_plain ? &place.region->defined_prefix : &nothing,
                       .owner = lanes,
                       .lane_stride = place.lane_stride,
                       .start = place.start,
                       .object = place.object,
                       .region = place.region};
}

ALWAYS_INLINE const Window *window_of(const StretchIo *io, const StretchAccess *access)
{
    return &io->windows[io->stretch->first_window + access->group];
}

ALWAYS_INLINE void find_place(const Lanes *lanes, const StretchIo *io, const StretchAccess *access,
                              Place *place)
{
    const AccessGroup *group = stretch_group(io->stretch, access->group);
    const Window *window = window_of(io, access);
    const Spread *spread = &io->spreads[access->group];
    uint32_t within = (uint32_t)(access->op->offset - group->lowest);
    uint32_t step = group->step;
    if (step == UNEVEN) {
        FOR_LANES (lane)
            place->offsets[lane] = spread->offsets[lane] + within;
    } else {
        uint32_t lower = spread->starts[0] + within;
        uint32_t upper = spread->starts[1] + within;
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
    place->is_dense =
        step == access_size(access->op) && spread->starts[1] == spread->starts[0] + HALF * step;
}

ALWAYS_INLINE bool examine_loads(Lanes *lanes, StretchIo *io)
{
    Warp *warp = WARP_OF(lanes);
    for (uint32_t i = 0; i < io->stretch->load_count; i++) {
        const StretchAccess *load = stretch_access(io->stretch, i);
        const Window *window = window_of(io, load);
        if (*window->plain_below == ((const Region *)window->region)->size)
            continue;
        uint32_t size = access_size(load->op);
        Place place;
        find_place(lanes, io, load, &place);
        if (!place_is_defined(&place, size))
            return false;
        place_announce(warp, load->op, &place, SIM_LOAD, size, NULL);
        /* The interpreter will find the same, and can taint the results. */
        if (warp->suspect) {
            warp->suspect = 0;
            return false;
        }
    }
    return true;
}

VECTORISED(examine, (Lanes * lanes, StretchIo *io, bool *passes), (lanes, io, passes))
{
    *passes = examine_loads(lanes, io);
}

ALWAYS_INLINE void make_stores(Warp *warp, const StretchIo *io)
{
    const Stretch *stretch = io->stretch;
    for (uint32_t i = stretch->load_count; i < stretch->accesses->len; i++) {
        const StretchAccess *store = stretch_access(stretch, i);
        const uint8_t *from = io->stored[i - stretch->load_count];
        Place place;
        find_place(&warp->lanes, io, store, &place);
        /* Each size gets its own code. */
        uint32_t size = access_size(store->op);
#pragma GCC unroll 5
        for (uint32_t known = 1; known <= WIDEST_ACCESS; known *= 2)
            if (size == known)
                place_store(warp, store->op, &place, known, from);
    }
}

/* Compiled code knows nothing of undefined values, so none may go in. */
static bool clear_taints(Warp *warp, const Stretch *stretch)
{
    LaneMask undefined = 0;
    for (guint i = 0; i < stretch->inputs->len; i++)
        undefined |= warp->undefined[g_array_index(stretch->inputs, uint32_t, i) / REGISTER_BYTES];
    if (undefined & warp->lanes.active)
        return false;
    for (guint i = 0; i < stretch->outputs->len; i++)
        taint_clear(warp, g_array_index(stretch->outputs, uint32_t, i), warp->lanes.active);
    return true;
}

static Window *windows_of(Block *block, const NativeCode *code)
{
    g_free(block->windows);
    block->windows_for = code;
    return block->windows = g_new0(Window, code->window_count);
}

VECTORISED(run_compiled, (Warp * warp), (warp))
{
    Worker *worker = warp->worker;
    Block *block = warp->block;
    const NativeCode *code = worker->code;
    const Op *ops = worker->program->ops;
    StretchIo io;
    io.windows = block->windows_for == code ? block->windows : windows_of(block, code);
    io.locate = locate;
    io.examine = examine[worker->sim->level];
    do {
        const Op *op = warp->pc;
        const Stretch *stretch = io.stretch = code->starting_at[op - ops];
        if (!stretch || (warp->tainted && !clear_taints(warp, stretch)) ||
            !stretch->code(&warp->lanes, &io)) {
            interpret(warp, op);
            continue;
        }
        warp->pc = stretch->end;
        worker->executed += stretch->length;
        worker->ran_compiled += stretch->length;
        make_stores(warp, &io);
        if (stretch->branch && warp->state == WARP_RUNNING)
            path_branch(warp, stretch->branch, io.holds);
    } while (warp->state == WARP_RUNNING);
}

RunWarp native_runner(VectorLevel level)
{
    return run_compiled[level];
}
