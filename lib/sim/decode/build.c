/* Making values, labels and operations. */
#include "sim/decode/lower.h"

#include <string.h>

ValueId value_new(Lowering *lowering, ValueKind kind, bool wide)
{
    Value value = {.kind = kind, .wide = wide};
    g_array_append_val(lowering->program->values, value);
    return lowering->program->values->len - 1;
}

ValueId value_preset(Lowering *lowering, Value value)
{
    uint64_t parts[] = {value.kind, value.wide, value.type, value.bits,
                        (uintptr_t)value.dynamic_array};
    g_autoptr(GBytes) key = g_bytes_new(parts, sizeof parts);
    ValueId id = GPOINTER_TO_UINT(g_hash_table_lookup(lowering->presets, key));
    if (!id) {
        id = lowering->program->values->len;
        g_array_append_val(lowering->program->values, value);
        g_hash_table_insert(lowering->presets, g_bytes_ref(key), GUINT_TO_POINTER(id));
    }
    return id;
}

ValueId value_literal(Lowering *lowering, uint64_t bits, bool wide)
{
    return value_preset(
        lowering,
        (Value){.kind = VALUE_LITERAL, .wide = wide, .bits = wide ? bits : (uint32_t)bits});
}

bool value_is_wide(const Lowering *lowering, ValueId id)
{
    return program_value(lowering->program, id)->wide;
}

void add_source(Lowering *lowering, ValueId id, uint32_t bits)
{
    /* One place is kept for the guard. */
    if (lowering->count == MAX_OPERANDS - 1) {
        lowering->failed = true;
        return;
    }
    lowering->values[lowering->count] = id;
    lowering->bits[lowering->count++] = (uint8_t)bits;
}

void add_destination(Lowering *lowering, ValueId id, uint32_t bits)
{
    add_source(lowering, id, bits);
    lowering->destinations = lowering->count;
    lowering->failed |= lowering->destinations > UINT8_MAX;
}

/* What only prepares an operand needs no guard. */
static bool needs_guard(const Lowering *lowering, const Op *op, const ValueId *values)
{
    bool prepares = op_has(op, LANEWISE);
    for (uint32_t i = 0; i < op->destinations; i++)
        prepares &= program_value(lowering->program, values[i])->kind == VALUE_TEMPORARY;
    return lowering->guard && !prepares;
}

static Op *append(Lowering *lowering, Op op, const ValueId *values, const uint8_t *bits)
{
    op.site = lowering->site;
    op.values = program_allocate(lowering->program, (op.count + 1) * (sizeof(ValueId) + 1));
    op.bits = (uint8_t *)(op.values + op.count + 1);
    memcpy(op.values, values, op.count * sizeof *values);
    memcpy(op.bits, bits, op.count);
    if (needs_guard(lowering, &op, values)) {
        op.values[op.count] = lowering->guard;
        op.bits[op.count++] = 1;
        op.flags |= OP_GUARDED | (lowering->guard_negated ? OP_GUARD_NEGATED : 0);
    }
    g_array_append_val(lowering->draft->ops, op);
    return draft_op(lowering->draft, lowering->draft->ops->len - 1);
}

Op *finish_op(Lowering *lowering, OpKind kind, Handler handler, uint64_t mode)
{
    Op op = {.run = handler,
             .operands.mode = mode,
             .kind = kind,
             .destinations = (uint8_t)lowering->destinations,
             .count = (uint16_t)lowering->count};
    if (op_has(&op, USES_SOURCES))
        op.strict = (uint8_t)(lowering->count - lowering->destinations);
    lowering->count = lowering->destinations = 0;
    return append(lowering, op, lowering->values, lowering->bits);
}

Op *emit_op(Lowering *lowering, OpKind kind, Handler handler, ValueId destination, ValueId source)
{
    Op op = {.run = handler, .kind = kind, .destinations = destination != 0};
    ValueId values[2] = {0};
    uint8_t bits[2] = {0};
    const ValueId given[] = {destination, source};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        if (given[i]) {
            values[op.count] = given[i];
            bits[op.count++] = value_is_wide(lowering, given[i]) ? 64 : 32;
        }
    }
    return append(lowering, op, values, bits);
}

Op *emit_move(Lowering *lowering, ValueId destination, ValueId source)
{
    Op *op = emit_op(lowering, OP_MOVE, NULL, destination, source);
    bind_move(op, lowering->level);
    if (op->bits[0] != op->bits[1]) {
        op->kind = OP_PURE;
        op->flags |= OP_BITWISE;
    }
    return op;
}

Op *emit_extract(Lowering *lowering, ValueId destination, ValueId source, uint32_t position,
                 PtxType type)
{
    uint32_t width = ptx_type_bits(type);
    if (!position && width == (value_is_wide(lowering, destination) ? 64 : 32))
        return emit_move(lowering, destination, source);
    Op *op = emit_op(lowering, OP_PURE, NULL, destination, source);
    bind_extract(op, lowering->level);
    op->operands.mode = field_mode(position, width, ptx_type_is_signed(type));
    op->flags |= OP_BITWISE;
    return op;
}

void emit_jump(Lowering *lowering, Label label)
{
    emit_op(lowering, OP_JUMP, run_jump, 0, 0)->label = label;
}

void emit_branch(Lowering *lowering, ValueId predicate, bool negated, Label label)
{
    Op *op = emit_op(lowering, OP_BRANCH, branch_handler(lowering->level), 0, predicate);
    op->bits[0] = op->strict = 1;
    op->operands.mode = negated;
    op->label = label;
}

Label label_new(Lowering *lowering)
{
    g_array_set_size(lowering->draft->labels, lowering->draft->labels->len + 1);
    return lowering->draft->labels->len - 1;
}

void label_place(Lowering *lowering, Label label)
{
    g_array_index(lowering->draft->labels, uint32_t, label) = lowering->draft->ops->len;
}
