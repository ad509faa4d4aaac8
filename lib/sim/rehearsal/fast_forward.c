/* A loop is counted if every way out of it compares integers that close in on each other by the
 * same step in each pass. Once a few passes have shown how many remain, and which registers move in
 * a straight line, those registers are moved on to the middle of the loop. A short window of passes
 * there stands for all that are skipped, and a second leap leads to the last passes. */
#include "sim/rehearsal/fast_forward.h"

#include "sim/exec/warp.h"

#include <string.h>

enum {
    MOST_TESTS = 4,
    MOST_DEPTH = 8,
    LEARNING_PASSES = 4, /* a ring of this many buffers must not look like a straight line */
    LAST_PASSES = 2,
    DEEPEST_RING = 8,   /* of bulk copies, whose last start so many passes before the loop ends */
    LINE_OF_BYTES = 32, /* long leaps are multiples of this, to keep their place in a cache line */
};

typedef struct {
    uint32_t at;
    bool is_wide;
} Register;

typedef struct {
    const Op *tests[MOST_TESTS]; /* the comparisons that decide when it ends */
    uint32_t test_count;
    bool is_uncounted, waits_for_other_blocks, has_bulk_copies;
    uint32_t learning_passes;
    GArray *written; /* of Register */
} LoopPlan;

/* One number for each lane, followed from pass to pass. */
typedef struct {
    uint64_t now[LANES], step[LANES];
    uint32_t readings, steady; /* steady: how many of the latest steps were the same */
} Trend;

typedef enum { COUNTING, LEARNING, SETTLING, IN_WINDOW } Phase;

/* One warp's time in one loop. */
typedef struct {
    const SimLoop *loop;
    Phase phase;
    uint32_t passes; /* in this phase */
    LaneMask lanes;
    Trend gaps[MOST_TESTS];
    Trend *registers; /* as LoopPlan.written, then the warp's clock */
    uint32_t register_room;
    uint64_t skipped, second_leap;
    double repeats_outside;
} Visit;

typedef struct {
    Visit visits[MOST_DEPTH];
    uint32_t depth;
    const SimLoop *loop; /* of its last step */
    uint64_t steps_left;
} Traveller;

typedef struct {
    SimObserver observer;
    LoopPlan *plans; /* by SimLoop.index */
    uint32_t plan_count;
    Traveller *travellers[GPU_MAX_CLUSTER][MAX_WARPS];
    uint64_t block;
    bool has_leapt;
} FastForward;

/* ---- Plans ---- */

static bool writes(const Op *op, ValueId value)
{
    for (uint32_t i = 0; i < op->destinations; i++)
        if (op->values[i] == value)
            return true;
    return false;
}

bool takes_tickets(const Op *op)
{
    const PtxInstruction *instruction = op->site->instruction;
    return op->kind == OP_ATOMIC && !ptx_type_is_float(instruction->types[0]) &&
           (ptx_has_modifier(instruction, "add") || ptx_has_modifier(instruction, "inc"));
}

/* Whether a value comes from outside the lane, rather than from arithmetic. */
static bool is_fetched(const SimLoop *loop, const Program *program, ValueId value)
{
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++)
        if (writes(op, value) && !op_has(op, COMPUTES) && sim_loop_holds(loop, op->site))
            return true;
    return false;
}

static bool compares_integers(const Op *op)
{
    const PtxInstruction *instruction = op->site->instruction;
    return g_str_equal(instruction->opcode, "setp") && !ptx_type_is_float(instruction->types[0]);
}

/* Follows a predicate back, through the logic in the loop, to comparisons. */
static void find_tests(LoopPlan *plan, const SimLoop *loop, const Program *program,
                       ValueId predicate, uint32_t depth)
{
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++) {
        if (!writes(op, predicate) || !sim_loop_holds(loop, op->site))
            continue;
        if (compares_integers(op) && plan->test_count < MOST_TESTS)
            plan->tests[plan->test_count++] = op;
        else if (op->site->instruction->types[0] != PTX_PRED || depth == MOST_TESTS)
            plan->is_uncounted = true;
        else
            for (uint32_t i = op->destinations; i < op->count; i++)
                find_tests(plan, loop, program, op->values[i], depth + 1);
    }
}

static bool is_way_out(const SimLoop *loop, const Op *op)
{
    return op->kind == OP_BRANCH && sim_loop_holds(loop, op->site) &&
           sim_loop_holds(loop, op->target->site) != sim_loop_holds(loop, op[1].site);
}

/* A wait for an mbarrier is a small loop of its own. */
static bool waits_in(const SimLoop *loop, const Op *op)
{
    return op->kind == OP_MBARRIER && op->site->loop->parent == loop &&
           ptx_has_modifier(op->site->instruction, "parity");
}

static void make_plan(LoopPlan *plan, const SimLoop *loop, const Program *program)
{
    g_autofree bool *is_listed = g_new0(bool, program->register_bytes / REGISTER_BYTES);
    bool has_tickets = false, has_polls = false;
    plan->written = g_array_new(false, false, sizeof(Register));
    plan->learning_passes = LEARNING_PASSES;
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++) {
        if (!sim_loop_holds(loop, op->site))
            continue;
        if (is_way_out(loop, op))
            find_tests(plan, loop, program, op->values[0], 0);
        plan->has_bulk_copies |= op->site->loop == loop && site_is_bulk_copy(op->site);
        if (waits_in(loop, op))
            plan->learning_passes = DEEPEST_RING;
        has_tickets |= takes_tickets(op);
        bool polls = op->flags & OP_POLLS && op->kind == OP_LOAD && op->space != PTX_SHARED;
        has_polls |= polls;
        plan->waits_for_other_blocks |= polls && op->site->loop == loop;
        for (uint32_t i = 0; i < op->destinations; i++) {
            const Value *value = program_value(program, op->values[i]);
            bool is_real = value->source && ptx_type_is_float(value->source->type);
            if (is_real || is_listed[value->at / REGISTER_BYTES])
                continue;
            is_listed[value->at / REGISTER_BYTES] = true;
            g_array_append_val(plan->written, ((Register){value->at, value->wide}));
        }
    }
    /* A leap would leave a counter, or the other blocks, behind. */
    for (uint32_t i = 0; (has_tickets || has_polls) && i < plan->test_count; i++)
        for (uint32_t k = plan->tests[i]->destinations; k < plan->tests[i]->count; k++)
            plan->is_uncounted |= is_fetched(loop, program, plan->tests[i]->values[k]);
    plan->waits_for_other_blocks |= has_polls && plan->is_uncounted;
}

static const LoopPlan *plan_of(FastForward *self, const SimLoop *loop, const Program *program)
{
    if (!self->plans)
        self->plans = g_new0(LoopPlan, self->plan_count = program->loop_count);
    LoopPlan *plan = &self->plans[loop->index];
    if (!plan->written)
        make_plan(plan, loop, program);
    return plan;
}

/* ---- Trends ---- */

static void follow(Trend *trend, const uint64_t now[LANES], LaneMask lanes, uint32_t bits)
{
    bool is_steady = trend->readings > 1;
    FOR_LANES_IN (lane, lanes) {
        uint64_t step = extend_bits(now[lane] - trend->now[lane], bits, true);
        is_steady &= step == trend->step[lane];
        trend->step[lane] = step;
        trend->now[lane] = now[lane];
    }
    trend->steady = is_steady ? trend->steady + 1 : trend->readings > 0;
    trend->readings++;
}

static void follow_test(Trend *gap, Warp *warp, const Op *test, LaneMask lanes)
{
    PtxType type = test->site->instruction->types[0];
    uint32_t bits = ptx_type_bits(type), first = test->destinations;
    uint64_t gaps[LANES];
    FOR_LANES_IN (lane, lanes)
        gaps[lane] = extend_bits(operand_get(warp, test, first, lane) -
                                     operand_get(warp, test, first + 1, lane),
                                 bits, true);
    follow(gap, gaps, lanes, bits);
}

static void follow_registers(Visit *visit, const LoopPlan *plan, Warp *warp)
{
    uint64_t now[LANES];
    for (guint i = 0; i < plan->written->len; i++) {
        Register reg = g_array_index(plan->written, Register, i);
        FOR_LANES_IN (lane, visit->lanes)
            now[lane] = register_get(warp, reg.at, reg.is_wide, lane);
        follow(&visit->registers[i], now, visit->lanes, reg.is_wide ? 64 : 32);
    }
    now[0] = warp->cycles;
    follow(&visit->registers[plan->written->len], now, 1, 64);
}

/* How many more passes every lane is sure to make; 0 if that is not known. */
static uint64_t passes_left(const Visit *visit, const LoopPlan *plan)
{
    uint64_t least = UINT64_MAX;
    for (const Trend *gap = visit->gaps; gap < visit->gaps + plan->test_count; gap++) {
        if (gap->readings && gap->steady < 2)
            return 0;
        FOR_LANES_IN (lane, gap->readings ? visit->lanes : 0) {
            int64_t now = (int64_t)gap->now[lane], step = (int64_t)gap->step[lane];
            if (step && (now == 0 || (now < 0) != (step < 0)))
                least = MIN(least, now < 0 ? -(uint64_t)now / (uint64_t)step
                                           : (uint64_t)now / -(uint64_t)step);
        }
    }
    return least == UINT64_MAX ? 0 : least;
}

static void leap(Visit *visit, const LoopPlan *plan, Warp *warp, uint64_t passes)
{
    for (guint i = 0; i < plan->written->len; i++) {
        Register reg = g_array_index(plan->written, Register, i);
        const Trend *trend = &visit->registers[i];
        FOR_LANES_IN (lane, trend->steady >= plan->learning_passes ? warp->lanes.active : 0)
            register_set(warp, reg.at, reg.is_wide, lane,
                         register_get(warp, reg.at, reg.is_wide, lane) +
                             passes * trend->step[lane]);
    }
    warp->cycles += passes * visit->registers[plan->written->len].step[0];
}

/* ---- Visits ---- */

/* It depends on the loop alone, so that warps which meet at a barrier skip alike. */
static uint32_t window_of(const SimLoop *loop)
{
    enum { SHORT_LOOP = 100, LONG_LOOP = 400 };
    return loop->size < SHORT_LOOP ? 16 : loop->size < LONG_LOOP ? 4 : 2;
}

static void enter_phase(Visit *visit, Phase phase)
{
    visit->phase = phase;
    visit->passes = 0;
    for (uint32_t i = 0; phase == COUNTING && i < MOST_TESTS; i++)
        visit->gaps[i].readings = visit->gaps[i].steady = 0;
}

static void start_learning(Visit *visit, const LoopPlan *plan, Warp *warp)
{
    uint32_t count = plan->written->len + 1;
    if (visit->register_room < count)
        visit->registers = g_renew(Trend, visit->registers, visit->register_room = count);
    memset(visit->registers, 0, count * sizeof(Trend));
    visit->lanes = warp->lanes.active;
    enter_phase(visit, LEARNING);
    follow_registers(visit, plan, warp);
}

static uint64_t whole_lines(uint64_t passes)
{
    return passes < LINE_OF_BYTES ? passes : passes / LINE_OF_BYTES * LINE_OF_BYTES;
}

static void begin_pass(Visit *visit, const LoopPlan *plan, Warp *warp)
{
    uint32_t window = window_of(visit->loop);
    uint32_t kept = window + LAST_PASSES + (plan->has_bulk_copies ? DEEPEST_RING : 0) + 1;
    bool has_new_lanes = warp->lanes.active & ~visit->lanes;
    visit->passes++;
    if (has_new_lanes) {
        warp->base.repeats = visit->repeats_outside;
        enter_phase(visit, COUNTING);
    }
    visit->lanes = warp->lanes.active;
    switch (visit->phase) {
    case COUNTING:
        if (passes_left(visit, plan) > kept + LEARNING_PASSES + plan->learning_passes)
            start_learning(visit, plan, warp);
        break;
    case LEARNING:
        follow_registers(visit, plan, warp);
        if (visit->passes < plan->learning_passes)
            break;
        uint64_t left = passes_left(visit, plan);
        visit->skipped = left > kept ? left - kept : 0;
        visit->second_leap = visit->skipped - whole_lines(visit->skipped / 2);
        leap(visit, plan, warp, visit->skipped - visit->second_leap);
        enter_phase(visit, visit->skipped ? SETTLING : COUNTING);
        break;
    case SETTLING:
        warp->base.repeats *= 1 + (double)visit->skipped / window;
        enter_phase(visit, IN_WINDOW);
        break;
    case IN_WINDOW:
        if (visit->passes < window)
            break;
        warp->base.repeats = visit->repeats_outside;
        leap(visit, plan, warp, visit->second_leap);
        enter_phase(visit, COUNTING);
        break;
    }
}

static void enter_loops(Traveller *traveller, const SimLoop *loop, const Warp *warp)
{
    if (!loop || (traveller->depth && traveller->visits[traveller->depth - 1].loop == loop))
        return;
    enter_loops(traveller, loop->parent, warp);
    if (traveller->depth == MOST_DEPTH)
        return;
    Visit *visit = &traveller->visits[traveller->depth++];
    visit->loop = loop;
    visit->lanes = 0;
    visit->repeats_outside = warp->base.repeats;
    enter_phase(visit, COUNTING);
}

static void move_to(Traveller *traveller, const SimSite *site, Warp *warp)
{
    while (traveller->depth && !sim_loop_holds(traveller->visits[traveller->depth - 1].loop, site))
        warp->base.repeats = traveller->visits[--traveller->depth].repeats_outside;
    enter_loops(traveller, site->loop, warp);
    traveller->loop = site->loop;
}

static void take_way_out(Warp *warp, const SimLoop *loop)
{
    const Op *branch = warp->pc;
    if (!is_way_out(loop, branch) ||
        value_is_preset(program_value(warp->block->program, branch->values[0])))
        return;
    bool must_jump = !sim_loop_holds(loop, branch->target->site);
    FOR_LANES_IN (lane, warp->lanes.active)
        operand_set(warp, branch, 0, lane, must_jump != (bool)branch->operands.mode);
}

/* ---- Events ---- */

static void block_began(SimObserver *observer, const SimBlock *began)
{
    FastForward *self = (FastForward *)observer;
    const Block *block = (const Block *)began;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        Traveller **traveller = &self->travellers[began->rank][i];
        if (!*traveller)
            *traveller = g_new0(Traveller, 1);
        (*traveller)->depth = 0;
        (*traveller)->loop = NULL;
        (*traveller)->steps_left = PATIENCE / block->warp_count;
        block->warps[i]->base.repeats = began->number == self->block;
    }
}

static void step(SimObserver *observer, const SimStep *step)
{
    FastForward *self = (FastForward *)observer;
    Warp *warp = (Warp *)step->warp;
    Traveller *traveller = self->travellers[warp->base.block->rank][warp->base.index];
    const SimSite *site = step->site;
    if (site->loop != traveller->loop)
        move_to(traveller, site, warp);
    if (!traveller->depth)
        return;

    Visit *visit = &traveller->visits[traveller->depth - 1];
    const LoopPlan *plan = plan_of(self, visit->loop, warp->block->program);
    traveller->steps_left -= traveller->steps_left > 0;
    if (plan->waits_for_other_blocks || !traveller->steps_left) {
        take_way_out(warp, visit->loop);
    } else if (!plan->is_uncounted) {
        if (site == visit->loop->head)
            begin_pass(visit, plan, warp);
        self->has_leapt |= visit->phase == SETTLING;
        for (uint32_t i = 0; i < plan->test_count && visit->phase <= LEARNING; i++)
            if (plan->tests[i]->site == site)
                follow_test(&visit->gaps[i], warp, plan->tests[i], step->lanes);
    }
}

SimObserver *fast_forward_new(void)
{
    FastForward *self = g_new0(FastForward, 1);
    self->observer = (SimObserver){.block_began = block_began, .step = step};
    return &self->observer;
}

void fast_forward_begin(SimObserver *observer, uint64_t block)
{
    FastForward *self = (FastForward *)observer;
    self->block = block;
    self->has_leapt = false;
}

bool fast_forward_has_leapt(const SimObserver *observer)
{
    return ((const FastForward *)observer)->has_leapt;
}

void fast_forward_free(SimObserver *observer)
{
    FastForward *self = (FastForward *)observer;
    for (uint32_t i = 0; i < self->plan_count; i++)
        g_clear_pointer(&self->plans[i].written, g_array_unref);
    for (uint32_t i = 0; i < GPU_MAX_CLUSTER * MAX_WARPS; i++) {
        Traveller *traveller = self->travellers[i / MAX_WARPS][i % MAX_WARPS];
        for (uint32_t depth = 0; traveller && depth < MOST_DEPTH; depth++)
            g_free(traveller->visits[depth].registers);
        g_free(traveller);
    }
    g_free(self->plans);
    g_free(self);
}
