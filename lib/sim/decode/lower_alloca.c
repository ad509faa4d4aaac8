/* alloca. How much a thread has taken is a value like any other, and each inlined function has its
 * own, which starts as its caller's. So returning gives the memory back. */
#include "sim/decode/lower.h"

#include <string.h>

bool uses_alloca(const PtxFunction *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (strcmp(function->instructions[i].opcode, "alloca") == 0)
            return true;
    return false;
}

void frame_start_alloca(Lowering *lowering)
{
    Frame *frame = lowering->frame;
    ValueId callers = frame->caller ? frame->caller->alloca_bytes : 0;
    frame->alloca_bytes = callers;
    if (lowering->in_routine || !uses_alloca(frame->function->function))
        return;
    frame->alloca_bytes = value_new(lowering, VALUE_REGISTER, true);
    emit_move(lowering, frame->alloca_bytes, callers ? callers : value_literal(lowering, 0, true));
}

static const Object *window_new(Lowering *lowering)
{
    GPtrArray *locals = lowering->program->locals;
    Object *window = g_new0(Object, 1);
    window->base = (SimObject){
        .space = PTX_LOCAL,
        .address = local_object_address(locals->len, 0),
        .size = ALLOCA_WINDOW,
        .name = g_strdup_printf("the memory from alloca on line %u", lowering->site->line.line),
        .id = locals->len + 1};
    window->scope = lowering->frame->scope;
    window->is_alloca = lowering->program->has_alloca = true;
    g_ptr_array_add(locals, window);
    return window;
}

bool lower_alloca(Lowering *lowering, const PtxInstruction *instruction)
{
    ValueId taken = lowering->frame->alloca_bytes;
    if (lowering->in_routine)
        lowering->missing = "alloca in a recursive or virtual function";
    if (!taken || lowering->program->locals->len == LOCAL_OBJECTS)
        return false;
    const PtxOperand *alignment = operand_at(instruction, 2);
    lower_destination(lowering, operand_at(instruction, 0), PTX_U64);
    add_destination(lowering, taken, 64);
    lower_source(lowering, operand_at(instruction, 1), PTX_U64);
    add_source(lowering, taken, 64);
    finish_op(lowering, OP_EFFECT, run_alloca, alignment ? alignment->bits : 8)->data =
        window_new(lowering);
    return true;
}

bool lower_stack_mark(Lowering *lowering, const PtxInstruction *instruction)
{
    ValueId taken = lowering->frame->alloca_bytes;
    const PtxOperand *mark = operand_at(instruction, 0);
    if (taken && strcmp(instruction->opcode, "stacksave") == 0)
        emit_move(lowering, destination_value(lowering, mark, PTX_U64), taken);
    else if (taken)
        emit_move(lowering, taken, source_value(lowering, mark, PTX_U64));
    return taken;
}
