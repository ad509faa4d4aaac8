/* Lowers the loads and stores of matrix fragments. */
#include "sim/decode/lower.h"
#include "sim/exec/fragments.h"

#define SPACES "global shared shared::cta "

static uint32_t register_count(const PtxOperand *operand)
{
    return operand->kind == PTX_VECTOR ? operand->item_count : 1;
}

static Op *finish_matrix(Lowering *lowering, const PtxInstruction *instruction, Handler handler,
                         bool mode, int64_t offset)
{
    Op *op = finish_op(lowering, OP_EFFECT, handler, mode);
    op->flags |= OP_ALL_LANES;
    op->space = space_of(instruction);
    op->offset = offset;
    return op;
}

static bool describe_fragment(const PtxInstruction *instruction, Fragment *fragment)
{
    MatrixShape shape = {0};
    int role = modifier_among(instruction, "a b c d");

    for (const char *const *name = instruction->modifiers; *name; name++)
        fragment_read_shape(*name, &shape);
    return role >= 0 && shape.m &&
           modifiers_within(instruction,
                            SPACES "load store a b c d sync aligned row col m8n* m16n* m32n*") &&
           fragment_describe(MIN((FragmentRole)role, FRAGMENT_C), shape, instruction->types[0],
                             true, fragment);
}

bool lower_wmma(Lowering *lowering, const PtxInstruction *instruction)
{
    if (ptx_has_modifier(instruction, "mma"))
        return lower_arithmetic(lowering, instruction);

    Fragment *fragment = program_allocate(lowering->program, sizeof *fragment);
    bool is_load = ptx_has_modifier(instruction, "load");
    if (instruction->operand_count < 2 || !describe_fragment(instruction, fragment))
        return false;
    const PtxOperand *registers = &instruction->operands[!is_load];
    const PtxOperand *stride = operand_at(instruction, 2);
    PtxType type = fragment->element_bits > 32 ? PTX_B64 : PTX_B32;
    bool across = ptx_has_modifier(instruction, "col") != fragment->transposed;
    if (register_count(registers) != fragment->register_count ||
        (across && fragment->element_bits < 8))
        return false;

    if (is_load)
        lower_destination(lowering, registers, type);
    int64_t offset =
        lower_address(lowering, &instruction->operands[is_load], space_of(instruction));
    if (stride)
        lower_source(lowering, stride, PTX_U32);
    else
        add_source(lowering,
                   value_literal(lowering, across ? fragment->rows : fragment->columns, false), 32);
    if (!is_load)
        lower_source(lowering, registers, type);
    Op *op = finish_matrix(lowering, instruction, is_load ? run_wmma_load : run_wmma_store, across,
                           offset);
    op->data = fragment;
    op->strict = 2;
    if (!is_load && op->space != PTX_SHARED)
        op->flags |= OP_WRITES;
    return true;
}

static bool moves_tiles(const PtxInstruction *instruction, uint32_t registers)
{
    return instruction->operand_count == 2 && instruction->types[0] == PTX_B16 &&
           register_count(&instruction->operands[registers]) <= 4 &&
           modifiers_within(instruction, SPACES "sync aligned m8n8 x1 x2 x4 trans");
}

bool lower_ldmatrix(Lowering *lowering, const PtxInstruction *instruction)
{
    if (!moves_tiles(instruction, 0))
        return false;
    lower_destination(lowering, instruction->operands, PTX_B32);
    int64_t offset = lower_address(lowering, &instruction->operands[1], space_of(instruction));
    finish_matrix(lowering, instruction, run_ldmatrix, ptx_has_modifier(instruction, "trans"),
                  offset);
    return true;
}

bool lower_stmatrix(Lowering *lowering, const PtxInstruction *instruction)
{
    if (!moves_tiles(instruction, 1))
        return false;
    int64_t offset = lower_address(lowering, instruction->operands, space_of(instruction));
    lower_source(lowering, &instruction->operands[1], PTX_B32);
    finish_matrix(lowering, instruction, run_stmatrix, ptx_has_modifier(instruction, "trans"),
                  offset)
        ->strict = 1;
    return true;
}
