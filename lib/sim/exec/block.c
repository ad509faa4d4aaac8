/* A block: its warps' registers, its shared memory, and the loop that runs operations. A block
 * that has finished becomes the next one, so whatever is the same for all is set up only once. */
#include "sim/exec/handlers.h"
#include "sim/exec/pending.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"
#include "sim/native/native.h"

#include <string.h>

static uint32_t thread_count(SimDim shape)
{
    return shape.x * shape.y * shape.z;
}

static Warp *warp_new(Block *block, uint32_t index)
{
    const Program *program = block->program;
    Warp *warp = g_aligned_alloc0(1, offsetof(Warp, lanes) + program->register_bytes, 64);
    warp->base = (SimWarp){.block = &block->base, .index = index};
    warp->block = block;
    warp->undefined = g_new0(LaneMask, program->register_bytes / REGISTER_BYTES);
    region_init_sparse(&warp->local, (size_t)LANES * block->worker->local_stride,
                       block->worker->sim->tracks_undefined);
    return warp;
}

static void warp_free(Warp *warp)
{
    calls_free(warp);
    pending_free(warp);
    region_clear(&warp->local);
    g_free(warp->undefined);
    g_free(warp->taints);
    g_aligned_free(warp);
}

Block *block_new(Worker *worker)
{
    const Program *program = worker->program;
    Block *block = g_aligned_alloc0(1, align_up(sizeof *block, 128), 128);
    block->worker = worker;
    block->program = program;
    block->shape = worker->launch->block;
    block->warp_count = (thread_count(block->shape) + LANES - 1) / LANES;
    block->shared = g_new0(Region, program->shared->len);
    for (guint slot = 1; slot < program->shared->len; slot++) {
        size_t size = worker_shared_object(worker, slot)->base.size;
        uint8_t *bytes = g_aligned_alloc0(1, size + 2 * (size_t)OVERHANG, 64);
        region_init(&block->shared[slot], size, bytes + OVERHANG, worker->sim->tracks_undefined);
    }
    for (uint32_t i = 0; i < block->warp_count; i++)
        block->warps[i] = warp_new(block, i);
    return block;
}

void block_destroy(Block *block)
{
    if (!block)
        return;
    for (uint32_t i = 0; i < block->warp_count; i++)
        warp_free(block->warps[i]);
    for (guint slot = 1; slot < block->program->shared->len; slot++) {
        g_aligned_free(block->shared[slot].bytes - OVERHANG);
        region_clear(&block->shared[slot]);
    }
    g_aligned_free(block->windows);
    g_free(block->shared);
    g_clear_pointer(&block->byte_counts, g_hash_table_unref);
    g_aligned_free(block);
}

bool block_fits(const Block *block, const Worker *worker)
{
    const SimLaunch *launch = worker->launch;
    return memcmp(&block->shape, &launch->block, sizeof block->shape) == 0 &&
           block->shared[DYNAMIC_SHARED_SLOT].size == launch->dynamic_shared &&
           block->warps[0]->local.size == (size_t)LANES * worker->local_stride;
}

static void preset(Warp *warp, const Value *value)
{
    if (value->kind == VALUE_SPECIAL) {
        special_fill(warp, value);
        return;
    }
    uint64_t bits = value->bits;
    if (value->kind == VALUE_PARAM) {
        uint32_t width = ptx_type_bits(value->type);
        bits = 0;
        memcpy(&bits, (const uint8_t *)warp->worker->launch->params + value->bits, width / 8);
        bits = extend_bits(bits, width, ptx_type_is_signed(value->type));
    }
    for (uint32_t lane = 0; lane < LANES; lane++)
        register_set(warp, value->at, value->wide, lane, bits);
}

static void warp_prepare(Warp *warp)
{
    const Program *program = warp->block->program;
    warp->worker = warp->block->worker;
    for (guint i = 0; i < program->per_launch->len; i++)
        preset(warp, program_value(program, g_array_index(program->per_launch, ValueId, i)));
    warp_activate(warp, ALL_LANES);
    for (guint i = 0; i < program->prologue->len; i++) {
        const Op *op = &g_array_index(program->prologue, Op, i);
        op->run(&warp->lanes, &op->operands);
    }
    for (guint i = 0; i < program->lasting_surveys->len; i++) {
        const Op *op = program->lasting_surveys->pdata[i];
        Survey *survey = survey_at(&warp->lanes, op->survey);
        warp->worker->take_survey(&warp->lanes, op, survey);
        /* The kernel itself may free it. */
        if (survey->room && survey->object->on_heap)
            survey->room = 0;
    }
}

static void warp_start(Warp *warp)
{
    const Block *block = warp->block;
    const Program *program = block->program;
    warp->pc = program->ops;
    warp->alive = warp_threads(warp);
    warp->join = warp->path_count = 0;
    warp->join_count = 1;
    warp->join_at = warp->widest_loop = NULL;
    warp->at_barrier = 0;
    warp->idle_state = warp->earlier_state = warp->turns = 0;
    warp->fuel = ITERATIONS_PER_TURN;
    warp->saw_no_change = false;
    warp->chances_to_lag = 0;
    warp_activate(warp, warp->alive);
    if (warp->tainted)
        memset(warp->undefined, 0, program->register_bytes / REGISTER_BYTES * sizeof(LaneMask));
    warp->tainted = 0;
    if (program->polls)
        memset(warp->polls, 0, sizeof warp->polls);
    if (program->reads_clock)
        special_start_clock(warp);
    if (warp->calls)
        calls_free(warp);
    if (warp->queues)
        pending_reset(warp);
    warp->awaited = NULL;
    warp->product = NULL;
    warp->registers_asked = 0;
    warp->at_cluster_barrier = 0;
}

/* Per-block values are the same in every lane of every warp. */
VECTORISED(preset_block_values, (Block * block), (block))
{
    const Program *program = block->program;
    for (guint i = 0; i < program->per_block->len; i++) {
        const Value *value = program_value(program, g_array_index(program->per_block, ValueId, i));
        uint32_t bits = special_of_block(block, value);
        for (uint32_t w = 0; w < block->warp_count; w++) {
            uint32_t *reg = lanes32(&block->warps[w]->lanes, value->at);
            FOR_LANES (lane)
                reg[lane] = bits;
        }
    }
}

void block_start(Block *block, Worker *worker, uint64_t number)
{
    const SimLaunch *launch = worker->launch;
    block->worker = worker;
    block->base.launch = launch;
    block->base.number = number;
    block->base.index = sim_dim_index(launch->grid, number);
    block->base.phase = 0;
    block->warp_order = mask_order_init(&block->warp_order_storage, worker->run->schedule.order,
                                        hash_mix(worker->run->schedule.seed, number + 1));
    block->live = block->runnable = (uint32_t)low_bits(block->warp_count);
    block->idle = 0;
    cycles_start_block(block);
    for (Barrier *barrier = block->barriers; barrier < block->barriers + BARRIERS; barrier++)
        if (barrier->arrivals)
            *barrier = (Barrier){0};
    for (guint slot = 1; slot < block->program->shared->len; slot++)
        region_undefine(&block->shared[slot], 0, block->shared[slot].size, ORIGIN_NONE);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        if (block->prepared_for != worker->id)
            warp_prepare(block->warps[i]);
        warp_start(block->warps[i]);
    }
    if (block->prepared_for != worker->id)
        block->windows_for = NULL;
    block->prepared_for = worker->id;
    preset_block_values[worker->sim->level](block);
    NOTIFY(&worker->observers, block_began, &block->base);
}

G_GNUC_NO_INLINE static void run_carefully(Warp *warp)
{
    Worker *worker = warp->worker;
    while (warp->state == WARP_RUNNING && (warp->tainted || worker->careful)) {
        const Op *op = warp->pc++;
        worker->executed++;
        bool steps =
            op->flags & OP_STEPS && !(op->flags & OP_ALL_LANES && warp->lanes.active != ALL_LANES);
        StepRecord record;
        if (steps)
            record = step_record(warp, op);
        if (warp->tainted || op->flags & OP_TAGS)
            undefined_step(warp, op);
        else
            op->run(&warp->lanes, &op->operands);
        if (steps)
            NOTIFY(&worker->observers, step, &record.step);
    }
}

static void run_quickly(Warp *warp)
{
    uint64_t executed = 0;
    do {
        const Op *op = warp->pc++;
        op->run(&warp->lanes, &op->operands);
        executed++;
    } while (warp->state == WARP_RUNNING);
    warp->worker->executed += executed;
}

/* Returns the warp whose turn has then ended, which compiled code may have handed on to. */
static Warp *warp_take_turn(Warp *warp)
{
    warp_begin_turn(warp);
    do {
        warp->state = WARP_RUNNING;
        if (warp->worker->profiles)
            native_profile(warp);
        else if (warp->worker->code)
            warp = native_run(warp);
        else if (warp->tainted || warp->worker->careful)
            run_carefully(warp);
        else
            run_quickly(warp);
    } while (warp->state <= WARP_CHANGED_MODE);
    return warp;
}

void block_forget_addresses(Block *block)
{
    block->windows_for = NULL;
    const Program *program = block->program;
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++)
        for (uint32_t i = 0; op->survey && i < block->warp_count; i++)
            survey_at(&block->warps[i]->lanes, op->survey)->room = 0;
}

bool block_run(Block *block)
{
    Worker *worker = block->worker;
    while (block->live) {
        if (!block->runnable) {
            barrier_report_deadlock(block->warps[first_lane(block->live)]);
            return true;
        }
        block->only_waiting = true;
        block->lags = false;
        uint32_t phases_ended = block->phases_ended;
        block->round = block->warp_order ? mask_order_positions(block->warp_order, block->runnable)
                                         : block->runnable;
        while (block->round) {
            Warp *warp = warp_take_turn(block_next_warp(block));
            /* With a turn for each of its paths, a warp that only waits ends as it began. */
            for (uint32_t more = warp->state == WARP_STALLED ? paths_ready(warp) : 0;
                 more && warp->state == WARP_STALLED; more--)
                warp = warp_take_turn(warp);
            if (warp->state == WARP_BLOCKED) {
                block_note_progress(block);
            } else {
                progress_check_turn(warp);
                block->only_waiting &= warp->state == WARP_STALLED || block->program->polls ||
                                       block->idle >> warp->base.index & 1;
            }
            if (worker->executed >= worker->next_limit_check && warp->alive && !worker->ended)
                progress_check_limits(warp);
            if (worker->ended)
                return true;
        }
        if (worker->executed >= block->next_cycle_check && block->runnable)
            cycles_check_block(block);
        if ((block->only_waiting && block->phases_ended == phases_ended) || block->lags ||
            worker->ended)
            return true;
        if (block->live && worker->executed >= worker->slice_end)
            return false;
    }
    return true;
}
