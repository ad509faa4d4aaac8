/* Lowers Hopper's bulk copies, asynchronous stores and tensor maps. */
#include "sim/decode/lower.h"
#include "sim/exec/bulk.h"
#include "sim/tensor_map.h"

#define REDUCTIONS "add min max inc dec and or xor "

/* The space that is named first is the destination's. */
static BulkForm *form_new(Lowering *lowering, const PtxInstruction *instruction)
{
    BulkForm *form = program_allocate(lowering->program, sizeof *form);
    for (const char *const *name = instruction->modifiers; *name; name++) {
        PtxSpace space = g_str_has_prefix(*name, "shared") ? PTX_SHARED
                         : g_str_equal(*name, "global")    ? PTX_GLOBAL
                                                           : PTX_GENERIC;
        if (space != PTX_GENERIC)
            *(form->to_space == PTX_GENERIC ? &form->to_space : &form->from_space) = space;
    }
    form->mbarrier_space = form->to_space;
    form->has_mbarrier = ptx_has_modifier(instruction, "mbarrier::complete_tx::bytes");
    form->is_multicast = ptx_has_modifier(instruction, "multicast::cluster");
    form->reduces = modifier_among(instruction, REDUCTIONS) >= 0;
    form->rank = (uint32_t)(modifier_among(instruction, "1d 2d 3d 4d 5d") + 1);
    form->is_im2col = modifier_among(instruction, "im2col im2col_no_offs") >= 0;
    return form;
}

static void add_nothing(Lowering *lowering)
{
    lower_source(lowering, NULL, PTX_U32);
}

static void add_address(Lowering *lowering, BulkForm *form, const PtxOperand *operand,
                        PtxSpace space)
{
    uint32_t index = lowering->count;
    if (!operand || operand->kind != PTX_ADDRESS) {
        lowering->failed = true;
        add_nothing(lowering);
        return;
    }
    /* A tensor's coordinates come later. */
    PtxOperand address = *operand;
    address.item_count = MIN(address.item_count, 1);
    form->offsets[index] = lower_address(lowering, &address, space);
}

static Op *finish_bulk(Lowering *lowering, const BulkForm *form, Handler handler)
{
    Op *op = finish_op(lowering, OP_EFFECT, handler, 0);
    op->data = form;
    op->space = form->to_space;
    op->flags |= form->to_space == PTX_GLOBAL ? OP_WRITES : 0;
    lowering->site->order |= ORDER_PENDING | (form->is_multicast ? ORDER_REMOTE : 0);
    lowering->site->flags |= form->reduces ? SITE_ATOMIC : 0;
    lowering->program->needs_order = true;
    return op;
}

bool lower_bulk(Lowering *lowering, const PtxInstruction *instruction)
{
    if (ptx_has_modifier(instruction, "prefetch"))
        return true;
    if (modifier_among(instruction, "commit_group wait_group") >= 0)
        return lower_group(lowering, instruction,
                           ptx_has_modifier(instruction, "read") ? SIM_QUEUE_BULK_READS
                                                                 : SIM_QUEUE_BULK_WRITES);
    if (instruction->operand_count < 2 ||
        !modifiers_within(instruction,
                          REDUCTIONS "async bulk reduce tensor tile 1d 2d 3d 4d 5d "
                                     "shared* global mbarrier::* bulk_group noftz "
                                     "multicast::cluster L2::cache_hint im2col im2col_no_offs"))
        return false;
    BulkForm *form = form_new(lowering, instruction);
    uint32_t next = 2;
    add_address(lowering, form, &instruction->operands[0], form->to_space);
    add_address(lowering, form, &instruction->operands[1], form->from_space);
    lower_source(lowering, form->rank ? NULL : operand_at(instruction, next++), PTX_U32);
    if (form->has_mbarrier)
        add_address(lowering, form, operand_at(instruction, next++), PTX_SHARED);
    else
        add_nothing(lowering);
    const PtxOperand *offsets =
        ptx_has_modifier(instruction, "im2col") ? operand_at(instruction, next++) : NULL;
    lower_source(lowering, form->is_multicast ? operand_at(instruction, next) : NULL, PTX_U16);
    const PtxOperand *tensor = &instruction->operands[form->to_space == PTX_SHARED];
    if (form->rank && tensor->kind == PTX_ADDRESS && tensor->item_count == 2)
        lower_source(lowering, &tensor->items[1], PTX_S32);
    uint32_t offset_count = form->is_im2col && form->rank > 2 ? form->rank - 2 : 0;
    if (offsets)
        lower_source(lowering, offsets, PTX_U16);
    for (uint32_t i = 0; !offsets && i < offset_count; i++)
        add_nothing(lowering);
    lowering->failed |= lowering->count != BULK_REST + form->rank + offset_count;
    lowering->site->order = ORDER_ASYNC_PROXY;
    finish_bulk(lowering, form, form->rank ? run_tensor_copy : run_bulk_copy);
    return true;
}

bool lower_async_store(Lowering *lowering, const PtxInstruction *instruction)
{
    if (instruction->operand_count != 3 ||
        !modifiers_within(instruction, REDUCTIONS "async weak relaxed cluster shared::cluster "
                                                  "mbarrier::complete_tx::bytes v2 v4"))
        return false;
    BulkForm *form = form_new(lowering, instruction);
    add_address(lowering, form, &instruction->operands[0], form->to_space);
    add_nothing(lowering);
    add_nothing(lowering);
    add_address(lowering, form, &instruction->operands[2], form->to_space);
    add_nothing(lowering);
    lower_source(lowering, &instruction->operands[1], instruction->types[0]);
    uint32_t element = ptx_type_bits(instruction->types[0]) / 8;
    uint32_t size = element * (lowering->count - BULK_REST);
    lowering->failed |=
        !form->has_mbarrier || !size || size > MAX_ACCESS_BYTES || size & (size - 1);
    Op *op = finish_bulk(lowering, form, run_async_store);
    op->element = (uint8_t)element;
    op->strict = BULK_REST;
    return true;
}

/* The map's layout is the simulator's own, so replacing a field is a store. */
static bool lower_replace(Lowering *lowering, const PtxInstruction *instruction)
{
#define FIELD(name, member, count)                                                        \
    {                                                                                     \
        name, offsetof(TensorMap, member), sizeof((TensorMap){0}.member) / (count), count \
    }
    static const struct {
        const char *name;
        uint32_t offset, size, count;
    } fields[] = {
        FIELD("global_address", address, 1),
        FIELD("rank", last_dimension, 1),
        FIELD("box_dim", box, TENSOR_MAX_RANK),
        FIELD("global_dim", sizes, TENSOR_MAX_RANK),
        FIELD("global_stride", pitches, TENSOR_MAX_RANK - 1),
        FIELD("element_stride", steps, TENSOR_MAX_RANK),
        FIELD("elemtype", type, 1),
        FIELD("interleave_layout", interleave, 1),
        FIELD("swizzle_mode", swizzle, 1),
        FIELD("fill_mode", fills_nan, 1),
    };
    size_t i = 0;
    while (i < G_N_ELEMENTS(fields) && !ptx_has_modifier(instruction, fields[i].name))
        i++;
    if (i == G_N_ELEMENTS(fields) || instruction->operand_count != 2U + (fields[i].count > 1))
        return false;
    const PtxOperand *place = &instruction->operands[1];
    if (fields[i].count > 1 && place->kind != PTX_INTEGER)
        return false;
    uint64_t index = fields[i].count > 1 ? place->bits : 0;
    if (index >= fields[i].count)
        return true;
    PtxSpace space = space_of(instruction);
    int64_t offset = lower_address(lowering, instruction->operands, space);
    lower_source(lowering, &instruction->operands[instruction->operand_count - 1],
                 fields[i].size == 8 ? PTX_B64 : PTX_B32);
    finish_access(lowering, OP_STORE, space, fields[i].size,
                  offset + fields[i].offset + (int64_t)index * fields[i].size);
    return true;
}

bool lower_tensor_map(Lowering *lowering, const PtxInstruction *instruction)
{
    if (ptx_has_modifier(instruction, "replace"))
        return lower_replace(lowering, instruction);
    if (!ptx_has_modifier(instruction, "cp_fenceproxy"))
        return false;
    BulkForm *form = form_new(lowering, instruction);
    add_address(lowering, form, operand_at(instruction, 0), form->to_space);
    add_address(lowering, form, operand_at(instruction, 1), form->from_space);
    finish_bulk(lowering, form, run_tensor_map_copy)->flags |= OP_ALL_LANES;
    return true;
}
