/* Which parameters each value comes from. An array that no store can reach needs no race checks,
 * and that is most of what a kernel reads. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"

static uint64_t preset_provenance(const Value *value)
{
    switch (value->kind) {
    case VALUE_PARAM:
        return UINT64_C(1) << value->bits / 8 % PARAM_SLOTS;
    case VALUE_ADDRESS:
        return FROM_VARIABLE;
    case VALUE_SPECIAL:
        return FROM_THREAD;
    default:
        return 0;
    }
}

static uint64_t result_provenance(const Op *op, uint32_t result, const uint64_t *from)
{
    uint64_t sources = 0;
    for (uint32_t i = op->destinations; i < op->count; i++)
        sources |= from[op->values[i]];
    if (op->bits[result] == 1)
        return sources & FROM_THREAD;
    if (op_has(op, KEEPS_POINTER))
        return sources;
    if (op->kind == OP_EXCHANGE)
        return sources | FROM_THREAD;
    return (op->kind == OP_LOAD ? sources & FROM_THREAD : FROM_THREAD) |
           (op->bits[result] > 32 ? FROM_ANYWHERE : 0);
}

static void propagate(const Draft *draft, uint64_t *from)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < draft->ops->len; i++) {
            const Op *op = draft_op(draft, i);
            for (uint32_t d = 0; d < op->destinations; d++) {
                uint64_t more = result_provenance(op, d, from) & ~from[op->values[d]];
                from[op->values[d]] |= more;
                changed |= more != 0;
            }
        }
    }
}

static uint64_t read_provenance(const Op *op, const uint64_t *from)
{
    if (op_has(op, READS_MEMORY) && (op->space == PTX_GLOBAL || op->space == PTX_GENERIC)) {
        uint64_t source = from[op->values[op->destinations]] & ~FROM_THREAD;
        return source ? source : FROM_ANYWHERE;
    }
    /* A texture, a copy or printf's %s: it is not worth following. */
    return op->kind == OP_EFFECT && op->count > op->destinations ? FROM_ANYWHERE : 0;
}

void find_provenance(Draft *draft)
{
    Program *program = draft->program;
    g_autofree uint64_t *from = g_new(uint64_t, program->values->len);
    for (ValueId value = 0; value < program->values->len; value++)
        from[value] = preset_provenance(program_value(program, value));
    propagate(draft, from);

    uint64_t checked = 0;
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        if (op->kind == OP_LOAD && op->site->flags & SITE_CHECKS)
            checked |= from[op->values[op->destinations]] & ~FROM_THREAD;
    }
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        const Op *op = draft_op(draft, i);
        program->read_params |= read_provenance(op, from);
        if (!(op->flags & OP_WRITES))
            continue;
        uint64_t target = from[op->values[op->destinations]] & ~FROM_THREAD;
        program->written_params |= target ? target : FROM_ANYWHERE;
        if (op->kind == OP_STORE && target & checked && !(from[op->values[1]] & FROM_THREAD))
            op->site->flags |= SITE_SETS;
    }
}
