/* Marks the places that show a thread to be going round a barrier or an exchange, rather than
 * returning early. checks/skipped_syncs.c draws the conclusions. The optimiser merges an early
 * return's code with what follows, so optimised code has fewer such places. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

typedef enum { HAS_BARRIER = 1, HAS_EXCHANGE = 2 } Syncs;

typedef struct {
    const Draft *draft;
    bool is_as_written;
    Syncs *syncs;    /* per block */
    uint32_t *marks; /* per block: the last search that came to it */
    uint32_t search;
    GArray *pending;
} Detours;

static void start_search(Detours *detours)
{
    detours->search++;
    g_array_set_size(detours->pending, 0);
}

static bool was_reached(const Detours *detours, uint32_t block)
{
    return detours->marks[block] == detours->search;
}

static void visit(Detours *detours, uint32_t block)
{
    if (!was_reached(detours, block)) {
        detours->marks[block] = detours->search;
        g_array_append_val(detours->pending, block);
    }
}

/* Marks all that follows the visited blocks, up to one block or to those that have some syncs. */
static Syncs spread(Detours *detours, uint32_t end, Syncs stop_at)
{
    Syncs found = 0;
    for (guint done = 0; done < detours->pending->len; done++) {
        uint32_t index = block_at(detours->pending, done);
        if (index == end || detours->syncs[index] & stop_at)
            continue;
        found |= detours->syncs[index];
        const GArray *next = draft_block(detours->draft, index)->next;
        for (guint i = 0; i < next->len; i++)
            visit(detours, block_at(next, i));
    }
    return found;
}

static Syncs syncs_between(Detours *detours, uint32_t from, uint32_t end)
{
    start_search(detours);
    visit(detours, from);
    return spread(detours, end, 0);
}

static void announce(const Detours *detours, Op *branch, SimFlowKind flow, bool if_taken)
{
    branch->run = run_announcing_branch;
    branch->flow = flow;
    branch->flags |= if_taken ? OP_ANNOUNCES_TAKEN : 0;
    detours->draft->program->has_detours = true;
}

static void examine_if(Detours *detours, uint32_t index, Op *branch, uint32_t target)
{
    uint32_t join = draft_block(detours->draft, index)->join;
    uint32_t arms[2] = {index + 1, target};
    Syncs syncs[2];
    for (int taken = 0; taken < 2; taken++) {
        syncs[taken] = syncs_between(detours, arms[taken], join);
        if (index != join && was_reached(detours, index))
            return; /* it ends a loop */
    }
    Syncs skipped = syncs[0] ^ syncs[1];
    skipped &= skipped ? syncs_between(detours, join, NO_BLOCK) : 0;
    if (skipped & HAS_BARRIER)
        announce(detours, branch, SIM_ROUND_BARRIER, syncs[0] & HAS_BARRIER);
    else if (skipped && detours->is_as_written)
        announce(detours, branch, SIM_ROUND_EXCHANGE, syncs[0] & HAS_EXCHANGE);
}

static bool heads_a_loop(const Draft *draft, uint32_t index)
{
    const GArray *prior = draft_block(draft, index)->prior;
    for (guint i = 0; i < prior->len; i++)
        if (block_at(prior, i) > index)
            return true;
    return false;
}

/* Unoptimised, a condition that fails jumps forward, and a return statement has a block of its own.
 */
static void examine_condition(Detours *detours, uint32_t index, Op *branch, uint32_t target)
{
    start_search(detours);
    detours->marks[index] = detours->search;
    visit(detours, index + 1);
    if (spread(detours, target, 0) & HAS_BARRIER &&
        (was_reached(detours, target) || heads_a_loop(detours->draft, index)))
        announce(detours, branch, SIM_PAST_BARRIER, true);
}

static void examine_branch(Detours *detours, uint32_t index)
{
    const Draft *draft = detours->draft;
    const BasicBlock *block = draft_block(draft, index);
    Op *op = draft_op(draft, block->end - 1);
    if (op->kind != OP_BRANCH)
        return;
    uint32_t target = draft->block_of[draft_label(draft, op->label)];
    if (block->join != NO_BLOCK)
        examine_if(detours, index, op, target);
    if (!op->flow && detours->is_as_written && target > index && !site_is_toolkits(op->site))
        examine_condition(detours, index, op, target);
}

static bool takes_effect(const Draft *draft, const Op *op)
{
    if (op->flags & OP_GUARDED)
        return false;
    if (!op_has(op, WRITES_MEMORY))
        return op->kind == OP_EFFECT && op->site->kind == SITE_CALL && op->strict;
    const Value *address = program_value(draft->program, op->values[op->destinations]);
    return op->space != PTX_LOCAL &&
           !(address->kind == VALUE_ADDRESS && is_local_address(address->bits));
}

/* A thread that returns early has no use for shared memory, however the code has been merged. */
static void mark_effects(const Detours *detours, const BasicBlock *block)
{
    bool is_telling = detours->is_as_written;
    for (uint32_t i = block->first; i < block->end; i++) {
        Op *op = draft_op(detours->draft, i);
        is_telling |= op->kind == OP_LOAD && op->space == PTX_SHARED;
        if (is_telling && takes_effect(detours->draft, op)) {
            op->flow = SIM_TAKES_EFFECT;
            detours->draft->program->has_detours = true;
        }
    }
}

/* What stands inside a loop with a sync, and yet leaves it, is the arm of an early return. False if
 * that cannot be told, because the optimiser has moved such arms. */
static bool leave_out_loops(const Detours *detours, bool *may_tell)
{
    for (uint32_t last = 0; last < detours->draft->blocks->len; last++) {
        const GArray *next = draft_block(detours->draft, last)->next;
        for (guint i = 0; i < next->len; i++) {
            Syncs inside = 0;
            for (uint32_t b = block_at(next, i); b <= last; b++)
                inside |= detours->syncs[b];
            if (inside && !detours->is_as_written)
                return false;
            for (uint32_t b = block_at(next, i); inside && b <= last; b++)
                may_tell[b] = false;
        }
    }
    return true;
}

static void find_effects_after_syncs(Detours *detours)
{
    const Draft *draft = detours->draft;
    uint32_t count = draft->blocks->len;
    g_autofree bool *may_tell = g_new(bool, count);
    start_search(detours);
    visit(detours, 0);
    spread(detours, NO_BLOCK, HAS_BARRIER);
    for (uint32_t b = 0; b < count; b++)
        may_tell[b] = detours->is_as_written || (was_reached(detours, b) && !detours->syncs[b]);
    if (!leave_out_loops(detours, may_tell))
        return;

    start_search(detours);
    for (uint32_t b = 0; b < count; b++) {
        const GArray *next = draft_block(draft, b)->next;
        for (guint i = 0; detours->syncs[b] && i < next->len; i++)
            visit(detours, block_at(next, i));
    }
    spread(detours, NO_BLOCK, 0);
    for (uint32_t b = 0; b < count; b++)
        if (may_tell[b] && was_reached(detours, b))
            mark_effects(detours, draft_block(draft, b));
}

void find_detours(Draft *draft)
{
    uint32_t count = draft->blocks->len;
    g_autofree Syncs *syncs = g_new0(Syncs, count);
    g_autofree uint32_t *marks = g_new0(uint32_t, count);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Detours detours = {draft, draft->program->kernel->ptx->is_debug, syncs, marks, 0, pending};
    Syncs any = 0;
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        if (op->kind == OP_BARRIER && op->operands.mode & BARRIER_ALIGNED)
            any |= syncs[draft->block_of[i]] |= HAS_BARRIER;
        else if (op->kind == OP_EXCHANGE && detours.is_as_written && !site_is_toolkits(op->site))
            any |= syncs[draft->block_of[i]] |= HAS_EXCHANGE;
    }
    if (!any)
        return;
    for (uint32_t b = 0; b < count; b++)
        examine_branch(&detours, b);
    find_effects_after_syncs(&detours);
}
