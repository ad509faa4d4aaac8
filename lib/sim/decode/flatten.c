/* A branch round a little arithmetic, as && and || and `if (x < least) least = x` make, costs more
 * than the arithmetic does whenever its lanes part. So it becomes a guard on the results. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

#include <string.h>

enum { LONGEST_ARM = 8 };

static bool outlives(const Draft *draft, const Op *op, const BasicBlock *arm)
{
    for (uint32_t d = 0; d < op->destinations; d++) {
        Lifetime lifetime = draft->lifetimes[op->values[d]];
        if (lifetime.first < arm->first || lifetime.last >= arm->end)
            return true;
    }
    return false;
}

static bool can_be_guarded(const Draft *draft, const BasicBlock *arm, ValueId condition)
{
    uint32_t length = 0;
    for (uint32_t i = arm->first; i < arm->end; i++) {
        const Op *op = draft_op(draft, i);
        if (op->kind == OP_NOTHING && !op->flow)
            continue;
        if (!op_has(op, LANEWISE) || !op->expression || op->flags & ~(OpFlags)OP_BITWISE ||
            op->flow)
            return false;
        /* Compiled code leaves a choice between a value and garbage to the interpreter. */
        for (uint32_t d = 0; d < op->destinations; d++)
            if (op->values[d] == condition || draft->lifetimes[op->values[d]].unset_in != NO_BLOCK)
                return false;
        length++;
    }
    return length <= LONGEST_ARM;
}

static void add_guard(Program *program, Op *op, const Op *branch)
{
    ValueId *values = program_allocate(program, (op->count + 1U) * sizeof *values);
    uint8_t *bits = program_allocate(program, op->count + 1U);
    op->values = memcpy(values, op->values, op->count * sizeof *values);
    op->bits = memcpy(bits, op->bits, op->count);
    op->values[op->count] = branch->values[0];
    op->bits[op->count++] = 1;
    op->flags |= branch->operands.mode ? OP_GUARDED : OP_GUARDED | OP_GUARD_NEGATED;
}

static void flatten(Draft *draft, uint32_t index)
{
    BasicBlock *block = draft_block(draft, index);
    const BasicBlock *arm = draft_block(draft, index + 1);
    Op *branch = draft_op(draft, block->end - 1);
    if (branch->kind != OP_BRANCH || branch->flags || branch->flow || block->join != index + 2 ||
        draft_label(draft, branch->label) != arm->end || arm->prior->len != 1 ||
        !can_be_guarded(draft, arm, branch->values[0]))
        return;
    for (uint32_t i = arm->first; i < arm->end; i++)
        if (outlives(draft, draft_op(draft, i), arm))
            add_guard(draft->program, draft_op(draft, i), branch);
    branch->kind = OP_CHOICE;
    branch->run = run_nothing;
    branch->label = 0;
    block->join = NO_BLOCK;
}

void flatten_short_branches(Draft *draft)
{
    uint32_t count = draft->blocks->len;
    for (uint32_t b = 0; b + 2 < count; b++)
        flatten(draft, b);
    for (uint32_t b = 0; b < count; b++)
        draft_block(draft, b)->is_join = false;
    for (uint32_t b = 0; b < count; b++)
        if (draft_block(draft, b)->join != NO_BLOCK)
            draft_block(draft, draft_block(draft, b)->join)->is_join = true;
}
