#include "sim/rehearsal/rehearsal.h"

#include "sim/decode/decode.h"
#include "sim/exec/warp.h"
#include "sim/rehearsal/fast_forward.h"
#include "sim/rehearsal/stage.h"

#include <string.h>

enum { COUNTERS = 512, COUNTER_BYTES = 16, MOST_STEPS_IN_A_BLOCK = 4 * PATIENCE };

/* A second Sim over the memory of the real one, with no checks, threads or limits of its own. */
struct Stage {
    Sim sim;
    SimModule module;
    SimKernel understudy;
    SimObserver *fast_forward;
    /* The values of the words that atomics have changed most recently. */
    Object counters;
    uint64_t addresses[COUNTERS];
    uint64_t before[COUNTERS]; /* the last atomic's */
    uint8_t values[COUNTERS * COUNTER_BYTES];
};

static Stage *stage_new(const SimKernel *kernel)
{
    const Sim *real = kernel->module->sim;
    Stage *stage = g_new0(Stage, 1);
    stage->sim = (Sim){.options = {.gpu = real->options.gpu},
                       .stage = stage,
                       .level = real->level,
                       .memory = real->memory,
                       .runs = g_ptr_array_new(),
                       .params = real->params,
                       .spare_workspaces = real->spare_workspaces};
    stage->sim.worker = worker_new(&stage->sim);
    stage->sim.findings = findings_new();
    stage->module = *kernel->module;
    stage->module.sim = &stage->sim;
    stage->understudy = (SimKernel){.module = &stage->module,
                                    .ptx = kernel->ptx,
                                    .function = kernel->function,
                                    .address = kernel->address};
    stage->counters.base.space = PTX_PARAM; /* which nobody observes */
    region_init(&stage->counters.region, sizeof stage->values, stage->values, false);
    stage->fast_forward = fast_forward_new();
    sim_observe(&stage->sim, stage->fast_forward);
    kernel_program(&stage->understudy);
    return stage;
}

void stage_free(Stage *stage)
{
    if (!stage)
        return;
    fast_forward_free(stage->fast_forward);
    kernel_clear(&stage->understudy);
    worker_free(stage->sim.worker);
    findings_free(stage->sim.findings);
    g_ptr_array_unref(stage->sim.runs);
    g_free(stage);
}

SimKernel *sim_understudy(SimKernel *kernel)
{
    if (!kernel->stage)
        kernel->stage = stage_new(kernel);
    return &kernel->stage->understudy;
}

/* The blocks before this one have each had a ticket from the counter. Where a loop takes tickets,
 * the blocks beside it have been taking as many meanwhile. */
static void let_others_count(Stage *stage, Warp *warp, const Op *op, size_t slot, bool is_new)
{
    const SimLaunch *launch = warp->worker->launch;
    uint64_t value = 0, resident = MIN(sim_dim_volume(launch->grid), grid_resident_limit(launch));
    memcpy(&value, stage->values + slot * COUNTER_BYTES, op->element);
    if (is_new)
        value += warp->block->base.number;
    else if (op->site->loop)
        value += (value - stage->before[slot]) * (resident - 1);
    stage->before[slot] = value;
    memcpy(stage->values + slot * COUNTER_BYTES, &value, op->element);
}

/* It swaps in a constant, in a loop that waits. A store that gives the lock back is dropped here,
 * so each attempt finds the lock as it was when the launch began. */
static bool takes_a_lock(const Program *program, const Op *op)
{
    return program->polls && op->site->loop && !takes_tickets(op) &&
           value_is_preset(program_value(program, op->values[op->count - 1]));
}

bool stage_divert_write(Warp *warp, const Op *op, Place *place, uint32_t size)
{
    Stage *stage = warp->worker->sim->stage;
    bool is_atomic = op->kind == OP_ATOMIC;
    place_announce(warp, op, place, is_atomic ? SIM_UPDATE : SIM_STORE, size, NULL);
    if (!is_atomic || size > COUNTER_BYTES)
        return false;
    FOR_LANES_IN (lane, place->lanes) {
        uint64_t address = place->object->base.address + place->offsets[lane];
        size_t slot = address / size % COUNTERS;
        const uint8_t *real = place->region->bytes + place->offsets[lane];
        bool is_new = stage->addresses[slot] != address;
        if (is_new || takes_a_lock(warp->block->program, op))
            memcpy(stage->values + slot * COUNTER_BYTES, real, size);
        if (takes_tickets(op))
            let_others_count(stage, warp, op, slot, is_new);
        stage->addresses[slot] = address;
        place->offsets[lane] = (uint32_t)slot * COUNTER_BYTES;
    }
    place->object = &stage->counters;
    place->region = &stage->counters.region;
    place->step = UNEVEN;
    place->is_dense = false;
    return true;
}

bool stage_is_out_of_step(const Stage *stage)
{
    return stage && fast_forward_has_leapt(stage->fast_forward);
}

static GArray *one_block(const SimLaunch *launch, void *number)
{
    (void)launch;
    return g_array_append_vals(g_array_new(false, false, sizeof(uint64_t)), number, 1);
}

void sim_rehearse(const SimLaunch *launch, uint64_t block, SimObserver *observer)
{
    Sim *real = launch->kernel->module->sim;
    SimLaunch rehearsed = *launch;
    rehearsed.kernel = sim_understudy(launch->kernel);
    rehearsed.clocks = (SimClocks){0};
    if (launch->cooperative)
        g_ptr_array_add(real->spare_workspaces, take_workspace(real));

    Stage *stage = launch->kernel->stage;
    Sim *sim = &stage->sim;
    memset(stage->addresses, 0, sizeof stage->addresses);
    sim->memory = real->memory;
    sim->launch_count = real->launch_count;
    sim->limits[launch->gpu].stack = real->limits[launch->gpu].stack;
    sim->options.instruction_budget = sim->budget_used + MOST_STEPS_IN_A_BLOCK;
    fast_forward_begin(stage->fast_forward, block);
    sim->observers.count = 1;
    sim_observe(sim, observer);
    sim_set_schedule(sim, (SimSchedule){.choose_blocks = one_block, .data = &block});
    sim_launch(sim, &rehearsed);

    real->last_to_run = 0;
}

uint64_t sim_scattered_block(uint64_t n, uint64_t count)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)((double)((n + 1) * golden_ratio >> 12) * 0x1p-52 * (double)count);
}
