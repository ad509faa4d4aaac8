/* PTX operands and modifiers, as values. */
#include "sim/decode/lower.h"
#include "sim/isa/isa.h"

#include <string.h>

typedef struct {
    ValueId reg, temporary;
    PtxType type;
} LateResult;

static bool is_wide(PtxType type)
{
    return ptx_type_bits(type) > 32;
}

static ValueId fail(Lowering *lowering, bool wide)
{
    lowering->failed = true;
    return value_new(lowering, VALUE_TEMPORARY, wide);
}

static ValueId register_value(Lowering *lowering, const PtxOperand *operand)
{
    const PtxRegister *reg = &lowering->frame->function->function->registers[operand->index];
    ValueId *id = &lowering->frame->registers[operand->index];
    if (reg->type == PTX_B128)
        return fail(lowering, true);
    if (!*id) {
        *id = value_new(lowering, VALUE_REGISTER, is_wide(reg->type));
        program_value(lowering->program, *id)->source = reg;
    }
    return *id;
}

static ValueId special_value(Lowering *lowering, const char *name)
{
    if (g_str_has_prefix(name, "%reserved_smem_offset_"))
        return reserved_shared_address(lowering, name);
    Special special = 0;
    if (!special_find(name, &special))
        return fail(lowering, false);
    bool wide = special_is_wide(special);
    if (!special_is_clock(special))
        return value_preset(lowering,
                            (Value){.kind = VALUE_SPECIAL, .wide = wide, .bits = special});
    ValueId reading = value_new(lowering, VALUE_TEMPORARY, wide);
    emit_op(lowering, OP_EFFECT, run_clock, reading, 0)->operands.mode = special;
    lowering->program->reads_clock = true;
    return reading;
}

static ValueId value_as_written(Lowering *lowering, const PtxOperand *operand, PtxType type)
{
    const SimKernel *holder = lowering->frame->function;
    switch (operand->kind) {
    case PTX_REGISTER:
        return register_value(lowering, operand);
    case PTX_SPECIAL:
        return special_value(lowering, operand->name);
    case PTX_INTEGER:
    case PTX_FLOAT32:
    case PTX_FLOAT64:
        return value_literal(lowering, isa_encode_literal(operand, type), is_wide(type));
    case PTX_VARIABLE:
        return variable_address(lowering, operand->variable, operand->offset, is_wide(type));
    case PTX_FUNCTION: {
        const SimKernel *function = module_function(holder->module, holder->ptx, operand->name);
        return value_literal(lowering, function ? function->address : 0, true);
    }
    default:
        return fail(lowering, is_wide(type));
    }
}

ValueId source_value(Lowering *lowering, const PtxOperand *operand, PtxType type)
{
    if (!operand)
        return value_literal(lowering, 0, is_wide(type));
    ValueId value = value_as_written(lowering, operand, type);
    if (!operand->negated && value_is_wide(lowering, value) == is_wide(type))
        return value;
    ValueId adapted = value_new(lowering, VALUE_TEMPORARY, is_wide(type));
    if (operand->negated && type == PTX_PRED)
        bind_not(emit_op(lowering, OP_PURE, NULL, adapted, value), lowering->level);
    else if (operand->negated)
        lowering->failed = true;
    else
        emit_move(lowering, adapted, value);
    return adapted;
}

ValueId destination_value(Lowering *lowering, const PtxOperand *operand, PtxType type)
{
    if (!operand || operand->kind == PTX_SINK)
        return value_new(lowering, VALUE_TEMPORARY, is_wide(type));
    if (operand->kind != PTX_REGISTER)
        return fail(lowering, is_wide(type));
    ValueId reg = register_value(lowering, operand);
    if (value_is_wide(lowering, reg) == is_wide(type))
        return reg;
    LateResult late = {reg, value_new(lowering, VALUE_TEMPORARY, is_wide(type)), type};
    if (!lowering->afterwards)
        lowering->afterwards = g_array_new(FALSE, FALSE, sizeof late);
    g_array_append_val(lowering->afterwards, late);
    return late.temporary;
}

void finish_results(Lowering *lowering)
{
    g_autoptr(GArray) results = g_steal_pointer(&lowering->afterwards);
    for (guint i = 0; results && i < results->len; i++) {
        LateResult late = g_array_index(results, LateResult, i);
        emit_extract(lowering, late.reg, late.temporary, 0, late.type);
    }
}

static uint32_t width_of(Lowering *lowering, PtxType type)
{
    lowering->failed |= type == PTX_NO_TYPE || type == PTX_B128;
    return MIN(ptx_type_bits(type), 64);
}

void lower_destination(Lowering *lowering, const PtxOperand *operand, PtxType type)
{
    bool is_vector = operand && operand->kind == PTX_VECTOR;
    for (uint32_t i = 0; i < (is_vector ? operand->item_count : 1); i++)
        add_destination(lowering,
                        destination_value(lowering, is_vector ? &operand->items[i] : operand, type),
                        width_of(lowering, type));
}

void lower_source(Lowering *lowering, const PtxOperand *operand, PtxType type)
{
    bool is_vector = operand && operand->kind == PTX_VECTOR;
    for (uint32_t i = 0; i < (is_vector ? operand->item_count : 1); i++)
        add_source(lowering, source_value(lowering, is_vector ? &operand->items[i] : operand, type),
                   width_of(lowering, type));
}

int64_t lower_address(Lowering *lowering, const PtxOperand *operand, PtxSpace space)
{
    if (!operand || operand->kind != PTX_ADDRESS || operand->item_count > 1) {
        add_source(lowering, fail(lowering, true), 64);
        return 0;
    }
    const PtxOperand *base = operand->item_count ? operand->items : NULL;
    int64_t offset = operand->offset;
    const Object *named = base ? stack_variable_at(lowering, base, offset, &offset) : NULL;
    ValueId value = 0;
    if (named)
        value = local_address(lowering, named);
    else if (base && base->kind == PTX_REGISTER)
        value = register_value(lowering, base);
    else
        value = source_value(lowering, base, space == PTX_SHARED ? PTX_U32 : PTX_U64);
    if (base && base->kind == PTX_VARIABLE && base->variable->space == PTX_SHARED &&
        space == PTX_GENERIC)
        offset += (int64_t)SHARED_WINDOW;
    add_source(lowering, value, value_is_wide(lowering, value) ? 64 : 32);
    return offset;
}

const PtxOperand *operand_at(const PtxInstruction *instruction, uint32_t index)
{
    return index < instruction->operand_count ? &instruction->operands[index] : NULL;
}

static int position_in(const char *word, const char *list)
{
    for (int position = 0; *list; position++) {
        size_t length = strcspn(list, " ");
        bool is_prefix = list[length - 1] == '*';
        if (strncmp(word, list, length - is_prefix) == 0 && (is_prefix || !word[length]))
            return position;
        list += length + (list[length] == ' ');
    }
    return -1;
}

int modifier_among(const PtxInstruction *instruction, const char *list)
{
    int position = -1;
    for (const char *const *word = instruction->modifiers; position < 0 && *word; word++)
        position = position_in(*word, list);
    return position;
}

bool modifiers_within(const PtxInstruction *instruction, const char *list)
{
    for (const char *const *word = instruction->modifiers; *word; word++)
        if (position_in(*word, list) < 0)
            return false;
    return true;
}

PtxSpace space_of(const PtxInstruction *instruction)
{
    return (PtxSpace)(modifier_among(instruction, "global shared* const local param*") + 1);
}
