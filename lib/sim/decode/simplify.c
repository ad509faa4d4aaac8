/* Makes a kernel cheaper to run without changing what it reads, writes or reports. Arithmetic that
 * is the same in every block, such as a thread's place in a shared tile, moves to a prologue that
 * runs once per launch; copies of constants and unused results go. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

/* Each takes a register for good, and registers should stay in the host's cache. */
enum { MOST_HOISTED = 48 };

static bool is_arithmetic(const Op *op)
{
    return (op->kind == OP_MOVE || op->kind == OP_PURE) && !(op->flags & OP_GUARDED);
}

static void erase(Op *op)
{
    *op = (Op){.run = run_nothing, .kind = OP_NOTHING, .site = op->site};
}

static bool alone_sets_results(const Draft *draft, const Op *op)
{
    for (uint32_t d = 0; d < op->destinations; d++)
        if (occurrence_count(draft->writes, op->values[d]) != 1 ||
            draft->lifetimes[op->values[d]].unset_in != NO_BLOCK)
            return false;
    return true;
}

static bool is_same_in_every_block(const Program *program, const Op *op)
{
    for (uint32_t i = op->destinations; i < op->count; i++)
        if (!value_lasts_a_launch(program_value(program, op->values[i])))
            return false;
    return true;
}

static void rename_value(Draft *draft, ValueId from, ValueId to)
{
    FOR_OCCURRENCES (at, draft->reads, from) {
        Op *op = draft_op(draft, *at);
        for (uint32_t i = op->destinations; i < op->count; i++)
            if (op->values[i] == from)
                op->values[i] = to;
    }
}

static void hoist(Draft *draft)
{
    Program *program = draft->program;
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        Op *op = draft_op(draft, i);
        if (!is_arithmetic(op) || !alone_sets_results(draft, op))
            continue;
        if (op->kind == OP_MOVE && value_is_preset(program_value(program, op->values[1]))) {
            rename_value(draft, op->values[0], op->values[1]);
            erase(op);
        } else if (program->prologue->len < MOST_HOISTED && is_same_in_every_block(program, op)) {
            for (uint32_t d = 0; d < op->destinations; d++)
                program_value(program, op->values[d])->kind = VALUE_HOISTED;
            g_array_append_val(program->prologue, *op);
            erase(op);
        }
    }
}

static void settle_branches(Draft *draft)
{
    Program *program = draft->program;
    for (uint32_t i = 0, settled = 0; i < draft->ops->len && settled < MOST_HOISTED; i++) {
        Op *op = draft_op(draft, i);
        if (op->run != branch_handler(draft->sim->level) ||
            !value_lasts_a_launch(program_value(program, op->values[0])))
            continue;
        Op settle = {.run = run_settle,
                     .operands.mode = op->operands.mode,
                     .destinations = 1,
                     .count = 2,
                     .values = program_allocate(program, 2 * sizeof(ValueId))};
        settle.values[0] = program->values->len;
        settle.values[1] = op->values[0];
        g_array_append_val(program->values, ((Value){.kind = VALUE_HOISTED}));
        g_array_append_val(program->prologue, settle);
        op->values[0] = settle.values[0];
        op->run = run_settled_branch;
        settled++;
    }
}

static void erase_unused(Draft *draft)
{
    g_autofree uint32_t *readers = g_new0(uint32_t, draft->program->values->len);
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        for (uint32_t k = op->destinations; k < op->count; k++)
            readers[op->values[k]]++;
    }
    for (uint32_t i = draft->ops->len; i-- > 0;) {
        Op *op = draft_op(draft, i);
        bool unused = is_arithmetic(op);
        for (uint32_t d = 0; d < op->destinations; d++)
            unused &= !readers[op->values[d]];
        for (uint32_t k = op->destinations; unused && k < op->count; k++)
            readers[op->values[k]]--;
        if (unused)
            erase(op);
    }
}

void simplify_ops(Draft *draft)
{
    hoist(draft);
    settle_branches(draft);
    erase_unused(draft);
}
