/* Makes a kernel cheaper to run without changing what it reads, writes or reports. Arithmetic that
 * is the same in every block, such as a thread's place in a shared tile, moves to a prologue that
 * runs once per launch; an address takes one step; copies of constants and unused results go. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"
#include "sim/isa/isa.h"

#include <string.h>

/* Each takes a register for good, and registers should stay in the host's cache. */
enum { MOST_HOISTED = 48 };

static bool is_arithmetic(const Op *op)
{
    return op_has(op, LANEWISE) && !(op->flags & OP_GUARDED);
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

static IsaForm form_of(const Draft *draft, const char *opcode, const char *modifier, PtxType type,
                       uint32_t count)
{
    const char *modifiers[] = {modifier, NULL};
    IsaForm form = {0};
    isa_select_named(opcode, modifiers, type, count, draft->sim->level, &form);
    return form;
}

static bool has_form(const Op *op, const IsaForm *form)
{
    return is_arithmetic(op) && g_strcmp0(op->expression, form->expression) == 0;
}

/* base + index * size, which is how nearly every address is made, becomes one mad.wide. */
static void fuse_addresses(Draft *draft, PtxType type)
{
    IsaForm multiply = form_of(draft, "mul", "wide", type, 3);
    IsaForm add = form_of(draft, "add", NULL, PTX_S64, 3);
    IsaForm both = form_of(draft, "mad", "wide", type, 4);
    for (uint32_t i = 0; i + 1 < draft->ops->len; i++) {
        Op *product = draft_op(draft, i);
        Op *sum = product + 1;
        if (!has_form(product, &multiply) || !has_form(sum, &add) ||
            draft->block_of[i] != draft->block_of[i + 1] ||
            occurrence_count(draft->reads, product->values[0]) != 1 ||
            (sum->values[1] != product->values[0] && sum->values[2] != product->values[0]))
            continue;
        ValueId base = sum->values[sum->values[1] == product->values[0] ? 2 : 1];
        ValueId values[] = {sum->values[0], product->values[1], product->values[2], base};
        uint8_t bits[] = {64, 32, 32, 64};
        sum->run = both.handler;
        sum->expression = both.expression;
        sum->count = G_N_ELEMENTS(values);
        sum->values =
            memcpy(program_allocate(draft->program, sizeof values), values, sizeof values);
        sum->bits = memcpy(program_allocate(draft->program, sizeof bits), bits, sizeof bits);
        erase(product);
    }
}

static void hoist_conditions(Draft *draft)
{
    Program *program = draft->program;
    for (uint32_t i = 0, count = 0; i < draft->ops->len && count < MOST_HOISTED; i++) {
        Op *op = draft_op(draft, i);
        if (op->kind != OP_BRANCH || op->flow ||
            !value_lasts_a_launch(program_value(program, op->values[0])))
            continue;
        Op hoisted = {.run = run_hoist_condition,
                      .operands.mode = op->operands.mode,
                      .destinations = 1,
                      .count = 2,
                      .values = program_allocate(program, 2 * sizeof(ValueId))};
        hoisted.values[0] = program->values->len;
        hoisted.values[1] = op->values[0];
        g_array_append_val(program->values, ((Value){.kind = VALUE_HOISTED}));
        g_array_append_val(program->prologue, hoisted);
        op->values[0] = hoisted.values[0];
        op->run = run_invariant_branch;
        op->flags |= OP_INVARIANT;
        count++;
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
    fuse_addresses(draft, PTX_S32);
    fuse_addresses(draft, PTX_U32);
    flatten_short_branches(draft);
    hoist_conditions(draft);
    erase_unused(draft);
}
