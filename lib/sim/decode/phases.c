/* A phase is all that can run between one barrier of the whole block and the next. A load from
 * shared memory cannot race if no phase that holds it may also write there, which is so for most
 * tiles. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"
#include "sim/walk.h"

static bool is_zero(const Program *program, ValueId id)
{
    const Value *value = program_value(program, id);
    return value->kind == VALUE_LITERAL && value->bits == 0;
}

static bool ends_phase(const Program *program, const Op *op)
{
    return op->kind == OP_BARRIER && (op->operands.mode & BARRIER_ACTION) != BARRIER_ARRIVE &&
           op->count >= op->destinations + 2 && is_zero(program, op->values[op->destinations + 1]);
}

static bool may_write_shared(const Op *op)
{
    if (op_has(op, WRITES_MEMORY))
        return op->space != PTX_GLOBAL && op->space != PTX_LOCAL;
    return op->kind == OP_EFFECT || op->kind == OP_MBARRIER;
}

static void examine_phase(const Program *program, Op *start, uint32_t *seen_in)
{
    g_autoptr(GPtrArray) phase = g_ptr_array_new();
    Walk walk = {program, phase, seen_in, (uint32_t)(start - program->ops) + 1};
    walk_reach(&walk, start);
    bool writes = false;
    for (guint i = 0; i < phase->len; i++) {
        const Op *op = phase->pdata[i];
        writes |= may_write_shared(op);
        if (!ends_phase(program, op))
            walk_past(&walk, op);
    }
    for (guint i = 0; writes && i < phase->len; i++)
        ((Op *)phase->pdata[i])->flags &= ~(OpFlags)OP_CANNOT_RACE;
}

void find_raceless_loads(Program *program)
{
    Op *end = program->ops + program->op_count;
    for (Op *op = program->ops; op < end; op++) {
        if (op->kind == OP_LOAD && op->space == PTX_SHARED && !program->routines->len)
            op->flags |= OP_CANNOT_RACE;
        if (op_has(op, WRITES_MEMORY) && may_write_shared(op))
            program->shared_store_sizes |= access_size(op);
        else if (op->kind == OP_EFFECT && op->element)
            program->shared_store_sizes |= op->element;
    }
    g_autofree uint32_t *seen_in = g_new0(uint32_t, program->op_count);
    for (Op *op = program->ops; op < end; op++)
        if (op == program->ops || ends_phase(program, op - 1))
            examine_phase(program, op, seen_in);
    for (const Op *op = program->ops; op < end; op++)
        program->has_raceless_loads |= op->flags & OP_CANNOT_RACE;
}
