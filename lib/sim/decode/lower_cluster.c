/* Lowers the cluster's barrier, and the addresses of its blocks' shared memory. */
#include "sim/decode/lower.h"

bool lower_cluster_barrier(Lowering *lowering, const PtxInstruction *instruction)
{
    if (!modifiers_within(instruction, "cluster arrive wait aligned release relaxed acquire"))
        return false;
    lowering->site->order = ORDER_PENDING | (order_of(instruction) & ORDER_RELAXED);
    if (ptx_has_modifier(instruction, "arrive")) {
        finish_op(lowering, OP_EFFECT, run_cluster_arrive, 0);
        return true;
    }
    Label again = label_new(lowering);
    ValueId has_ended = value_new(lowering, VALUE_REGISTER, false);
    label_place(lowering, again);
    add_destination(lowering, has_ended, 1);
    finish_op(lowering, OP_MBARRIER, run_cluster_test, 0);
    emit_branch(lowering, has_ended, true, again);
    return true;
}

bool lower_mapa(Lowering *lowering, const PtxInstruction *instruction)
{
    bool maps = instruction->operand_count == 3;
    if (instruction->operand_count < 2 || !modifiers_within(instruction, "shared::cluster"))
        return false;
    lower_destination(lowering, instruction->operands, maps ? instruction->types[0] : PTX_U32);
    lower_source(lowering, &instruction->operands[1], instruction->types[0]);
    if (maps)
        lower_source(lowering, &instruction->operands[2], PTX_U32);
    finish_op(lowering, OP_EFFECT, maps ? run_map_rank : run_rank_of, 0)->space =
        space_of(instruction);
    lowering->site->order = ORDER_REMOTE;
    if (lowering->program->shared->len > 1U << (RANK_SHIFT - SHARED_SLOT_SHIFT)) {
        lowering->missing = "clusters in a kernel with over 126 shared variables";
        return false;
    }
    return true;
}
