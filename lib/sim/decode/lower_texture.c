/* Lowers the instructions on texture and surface objects. */
#include "sim/decode/lower.h"
#include "sim/exec/texture.h"

#define GEOMETRIES "1d 2d 3d a1d a2d "

/* Adds the sources in [handle, {layer, x, y}]. */
static TextureUse *lower_place(Lowering *lowering, const PtxInstruction *instruction,
                               const PtxOperand *place)
{
    TextureUse *use = program_allocate(lowering->program, sizeof *use);
    int geometry = modifier_among(instruction, GEOMETRIES);

    *use = (TextureUse){.axes = (uint32_t)(geometry % 3 + 1), .is_layered = geometry >= 3};
    if (place->kind != PTX_ADDRESS || place->item_count != (use->axes ? 2 : 1) ||
        place->items->kind != PTX_REGISTER) {
        lowering->failed = true;
        return use;
    }
    lower_source(lowering, place->items, PTX_U64);
    const PtxOperand *coordinates = &place->items[1];
    for (uint32_t i = 0; i < use->is_layered + use->axes; i++) {
        bool is_vector = coordinates->kind == PTX_VECTOR;
        if (i < (is_vector ? coordinates->item_count : 1))
            lower_source(lowering, is_vector ? &coordinates->items[i] : coordinates,
                         instruction->types[1] == PTX_F32 && i >= use->is_layered ? PTX_F32
                                                                                  : PTX_B32);
        else
            lowering->failed = true;
    }
    return use;
}

/* With no mipmaps, a level of detail or a pair of gradients changes nothing. */
bool lower_texture(Lowering *lowering, const PtxInstruction *instruction)
{
    uint32_t detail = (uint32_t)(modifier_among(instruction, "level grad") + 1);
    int channel = modifier_among(instruction, "r g b a");

    if (instruction->operand_count != 2 + detail || instruction->operands->kind != PTX_VECTOR ||
        instruction->operands->item_count != 4 || ptx_type_bits(instruction->types[0]) != 32 ||
        !modifiers_within(instruction, GEOMETRIES "v4 base level grad r g b a"))
        return false;
    lower_destination(lowering, instruction->operands, PTX_B32);
    TextureUse *use = lower_place(lowering, instruction, &instruction->operands[1]);
    use->has_integer_coordinates = instruction->types[1] == PTX_S32;
    use->gathers = channel >= 0;
    use->channel = (uint32_t)MAX(channel, 0);
    finish_op(lowering, OP_EFFECT, run_texture, 0)->data = use;
    return true;
}

bool lower_texture_query(Lowering *lowering, const PtxInstruction *instruction)
{
    int axis = modifier_among(instruction, "width height depth");

    if (axis < 0 || instruction->operand_count != 2)
        return false;
    lower_destination(lowering, instruction->operands, PTX_B32);
    TextureUse *use = lower_place(lowering, instruction, &instruction->operands[1]);
    use->channel = (uint32_t)axis;
    finish_op(lowering, OP_EFFECT, run_texture_query, 0)->data = use;
    return true;
}

bool lower_surface(Lowering *lowering, const PtxInstruction *instruction)
{
    bool is_load = g_str_equal(instruction->opcode, "suld");
    PtxType type = instruction->types[0];

    if (instruction->operand_count != 2 || instruction->operands[!is_load].item_count > 4 ||
        !modifiers_within(instruction, GEOMETRIES "b v2 v4 trap clamp zero ca cg cs cv wb wt"))
        return false;
    if (is_load)
        lower_destination(lowering, instruction->operands, type);
    TextureUse *use = lower_place(lowering, instruction, &instruction->operands[is_load]);
    use->clamps = ptx_has_modifier(instruction, "clamp");
    use->traps = !use->clamps && !ptx_has_modifier(instruction, "zero");
    if (!is_load) {
        lower_source(lowering, &instruction->operands[1], type);
        lowering->program->written_params |= FROM_ANYWHERE;
    }
    Op *op = finish_op(lowering, OP_EFFECT, is_load ? run_surface_load : run_surface_store, 0);
    op->data = use;
    op->element = (uint8_t)(ptx_type_bits(type) / 8);
    op->strict = (uint8_t)(1 + use->is_layered + use->axes);
    return true;
}
