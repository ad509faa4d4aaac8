/* Lowers barriers, fences and the exchanges within a warp. */
#include "sim/decode/lower.h"

#include <string.h>

/* d, p, mask, a, b, c. The mask is PTX's last operand. */
static bool finish_exchange(Lowering *lowering, const PtxInstruction *instruction,
                            ExchangeMode mode, PtxType result, PtxType value)
{
    uint32_t expected = mode == EXCHANGE_SYNC ? 1 : mode == ELECT ? 2 : mode <= SHUFFLE_IDX ? 5 : 3;
    if (instruction->operand_count != expected || !ptx_has_modifier(instruction, "sync"))
        return false;
    const PtxOperand *operands = instruction->operands;
    bool is_pair = operands->kind == PTX_PAIR;
    lower_destination(lowering,
                      expected == 1 ? NULL
                      : is_pair     ? &operands->items[0]
                                    : operands,
                      result);
    lower_destination(lowering, is_pair ? &operands->items[1] : NULL, PTX_PRED);
    lower_source(lowering, &operands[expected - 1], PTX_B32);
    for (uint32_t i = 1; i <= 3; i++)
        lower_source(lowering, i + 1 < expected ? &operands[i] : NULL, i == 1 ? value : PTX_B32);
    lowering->failed |= lowering->count != 6;
    finish_op(lowering, OP_EXCHANGE, exchange_handler(mode, lowering->level), mode)->strict = 1;
    return true;
}

bool lower_exchange(Lowering *lowering, const PtxInstruction *instruction)
{
    static const struct {
        const char *opcode, *modes;
        ExchangeMode first;
    } families[] = {
        {"shfl", "up down bfly idx", SHUFFLE_UP},
        {"vote", "all any uni ballot", VOTE_ALL},
        {"match", "any all", MATCH_ANY},
        {"elect", "sync", ELECT},
        {"redux", "add and or xor min max", REDUX_ADD},
    };
    size_t family = 0;
    while (strcmp(families[family].opcode, instruction->opcode) != 0)
        family++;
    int position = modifier_among(instruction, families[family].modes);
    PtxType type = instruction->types[0] ? instruction->types[0] : PTX_B32;
    if (position < 0 || ptx_type_is_float(type))
        return false;
    ExchangeMode mode = (ExchangeMode)(families[family].first + (uint32_t)position);
    if (mode >= REDUX_MIN && ptx_type_is_signed(type))
        mode += REDUX_SMIN - REDUX_MIN;
    bool votes = families[family].first == VOTE_ALL;
    return finish_exchange(lowering, instruction, mode, type == PTX_PRED ? PTX_PRED : PTX_B32,
                           votes ? PTX_PRED : type);
}

bool lower_active_mask(Lowering *lowering, const PtxInstruction *instruction)
{
    lower_destination(lowering, operand_at(instruction, 0), PTX_B32);
    finish_op(lowering, OP_EFFECT, run_active_mask, 0);
    return true;
}

bool lower_barrier(Lowering *lowering, const PtxInstruction *instruction)
{
    if (ptx_has_modifier(instruction, "cluster")) {
        lowering->site->kind = SITE_OTHER;
        return lower_cluster_barrier(lowering, instruction);
    }
    if (ptx_has_modifier(instruction, "warp")) {
        lowering->site->kind = SITE_EXCHANGE;
        return finish_exchange(lowering, instruction, EXCHANGE_SYNC, PTX_B32, PTX_B32);
    }
    int action = modifier_among(instruction, "sync arrive popc and or");
    bool reduces = action >= BARRIER_POPC;
    uint32_t extra = reduces ? 2 : 0;
    if (action < 0 || instruction->operand_count <= extra ||
        instruction->operand_count > extra + 2 ||
        !modifiers_within(instruction, "sync arrive red popc and or aligned cta"))
        return false;
    const PtxOperand *id = &instruction->operands[reduces];
    bool counted = instruction->operand_count == extra + 2;
    if (reduces)
        lower_destination(lowering, instruction->operands, instruction->types[0]);
    lower_source(lowering, id, PTX_U32);
    lower_source(lowering, counted ? id + 1 : NULL, PTX_U32);
    if (reduces)
        lower_source(lowering, &instruction->operands[instruction->operand_count - 1], PTX_PRED);
    /* This is what __syncthreads() and block.sync() become; numbered barriers pair up freely. */
    bool aligned = !counted && id->kind == PTX_INTEGER && id->bits == 0 &&
                   !(lowering->site->flags & SITE_INLINE_PTX);
    bool is_plain = aligned && action == BARRIER_SYNC;
    Op *op = finish_op(lowering, OP_BARRIER, is_plain ? run_syncthreads : run_barrier,
                       (uint64_t)action | (aligned ? BARRIER_ALIGNED : 0));
    op->flags |= is_plain ? OP_SYNCTHREADS : 0;
    return true;
}

bool lower_fence(Lowering *lowering, const PtxInstruction *instruction)
{
    SimOrderFlags order = order_of(instruction);
    if (ptx_has_modifier(instruction, "proxy")) {
        if (modifier_among(instruction, "async async::generic") < 0 ||
            ptx_has_modifier(instruction, "global"))
            return true;
        order = ORDER_ASYNC_PROXY;
    } else if (ptx_has_modifier(instruction, "mbarrier_init")) {
        return true;
    } else if (!(order & (ORDER_ACQUIRE | ORDER_RELEASE))) {
        order |= ORDER_ACQUIRE | ORDER_RELEASE;
    }
    lowering->site->order = order;
    finish_op(lowering, OP_EFFECT, run_fence, 0);
    return true;
}

static bool lower_pending_count(Lowering *lowering, const PtxInstruction *instruction)
{
    ValueId state = source_value(lowering, operand_at(instruction, 1), PTX_B64);
    ValueId count = destination_value(lowering, operand_at(instruction, 0), PTX_B32);
    emit_extract(lowering, count, state, 0, PTX_U16)->operands.mode =
        field_mode(0, MBARRIER_COUNT_BITS, false);
    return true;
}

bool lower_mbarrier(Lowering *lowering, const PtxInstruction *instruction)
{
    if (ptx_has_modifier(instruction, "pending_count"))
        return lower_pending_count(lowering, instruction);
    /* In the order of MbarrierMode, where try_wait stands in the place of a test of parity. */
    int found = modifier_among(
        instruction, "init inval arrive arrive_drop test_wait try_wait expect_tx complete_tx");
    if (found < 0 ||
        !modifiers_within(instruction, "init inval arrive arrive_drop test_wait try_wait expect_tx "
                                       "complete_tx parity noComplete noinc async mbarrier shared* "
                                       "release acquire relaxed cta cluster"))
        return false;
    MbarrierMode mode = (MbarrierMode)found;
    if (mode == MBARRIER_TEST || mode == MBARRIER_TEST_PARITY)
        mode = ptx_has_modifier(instruction, "parity") ? MBARRIER_TEST_PARITY : MBARRIER_TEST;
    else if (ptx_has_modifier(instruction, "async"))
        mode = ptx_has_modifier(instruction, "noinc") ? MBARRIER_ARRIVE_AFTER_COPIES
                                                      : MBARRIER_TRACK_COPIES;
    bool expects = mode != MBARRIER_EXPECT && ptx_has_modifier(instruction, "expect_tx");
    lowering->site->order = ORDER_PENDING | (order_of(instruction) & ORDER_RELAXED);

    bool has_result = mode >= MBARRIER_ARRIVE && mode <= MBARRIER_TEST_PARITY;
    PtxSpace space = space_of(instruction);
    lower_destination(lowering, has_result ? operand_at(instruction, 0) : NULL,
                      mode == MBARRIER_TEST || mode == MBARRIER_TEST_PARITY ? PTX_PRED : PTX_B64);
    int64_t offset = lower_address(lowering, operand_at(instruction, has_result), space);
    const PtxOperand *argument = operand_at(instruction, has_result + 1U);
    if (argument)
        lower_source(lowering, argument, mode == MBARRIER_TEST ? PTX_B64 : PTX_U32);
    else
        add_source(lowering, value_literal(lowering, 1, false), 32);
    Op *op =
        finish_op(lowering, OP_MBARRIER, run_mbarrier, mode | (expects ? MBARRIER_EXPECTS : 0));
    op->space = space;
    op->offset = offset;
    return true;
}

bool lower_set_registers(Lowering *lowering, G_GNUC_UNUSED const PtxInstruction *instruction)
{
    finish_op(lowering, OP_EFFECT, run_set_registers, 0);
    return true;
}

bool lower_sleep(Lowering *lowering, const PtxInstruction *instruction)
{
    lower_source(lowering, operand_at(instruction, 0), PTX_U32);
    finish_op(lowering, OP_EFFECT, run_sleep, 0);
    return true;
}
