/* Lowers the instructions on texture and surface objects. */
#include "sim/decode/lower.h"
#include "sim/exec/texture.h"

#define GEOMETRIES "1d 2d 3d a1d a2d "
#define CUBES "cube acube "

/* Adds some items of a vector, or a lone operand. */
static void lower_items(Lowering *lowering, const PtxOperand *operand, uint32_t first,
                        uint32_t count, PtxType type)
{
    bool is_vector = operand->kind == PTX_VECTOR;
    for (uint32_t i = first; i < first + count; i++) {
        if (i < (is_vector ? operand->item_count : 1))
            lower_source(lowering, is_vector ? &operand->items[i] : operand, type);
        else
            lowering->failed = true;
    }
}

/* Adds the sources in [handle, {layer, x, y}]. */
static TextureUse *lower_place(Lowering *lowering, const PtxInstruction *instruction,
                               const PtxOperand *place)
{
    TextureUse *use = program_allocate(lowering->program, sizeof *use);
    int geometry = modifier_among(instruction, GEOMETRIES),
        cube = modifier_among(instruction, CUBES);

    *use = (TextureUse){.axes = (uint32_t)(geometry % 3 + 1), .is_layered = geometry >= 3};
    if (cube >= 0)
        *use = (TextureUse){.axes = TEXTURE_AXES, .is_layered = cube == 1, .is_cube = true};
    if (place->kind != PTX_ADDRESS || place->item_count != (use->axes ? 2 : 1) ||
        place->items->kind != PTX_REGISTER) {
        lowering->failed = true;
        return use;
    }
    lower_source(lowering, place->items, PTX_U64);
    if (use->axes) {
        lower_items(lowering, &place->items[1], 0, use->is_layered, PTX_B32);
        lower_items(lowering, &place->items[1], use->is_layered, use->axes,
                    instruction->types[1] == PTX_F32 ? PTX_F32 : PTX_B32);
    }
    return use;
}

bool lower_texture(Lowering *lowering, const PtxInstruction *instruction)
{
    uint32_t detail = (uint32_t)(modifier_among(instruction, "level grad") + 1);
    int channel = modifier_among(instruction, "r g b a");

    if (instruction->operand_count != 2 + detail || instruction->operands->kind != PTX_VECTOR ||
        instruction->operands->item_count != 4 || ptx_type_bits(instruction->types[0]) != 32 ||
        !modifiers_within(instruction, GEOMETRIES CUBES "v4 base level grad r g b a") ||
        (channel >= 0 && modifier_among(instruction, CUBES) >= 0))
        return false;
    lower_destination(lowering, instruction->operands, PTX_B32);
    TextureUse *use = lower_place(lowering, instruction, &instruction->operands[1]);
    for (uint32_t i = 0; i < detail; i++)
        lower_items(lowering, &instruction->operands[2 + i], 0,
                    detail == DETAIL_LEVEL ? 1 : use->axes, PTX_F32);
    use->detail = (Detail)detail;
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
