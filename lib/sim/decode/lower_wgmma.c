/* Lowers wgmma, and puts a check before whatever else uses the registers that hold its sums. */
#include "sim/decode/lower.h"
#include "sim/exec/wgmma.h"

#include <string.h>

static bool is_product(const PtxInstruction *instruction)
{
    return strcmp(instruction->opcode, "wgmma") == 0 &&
           ptx_has_modifier(instruction, "mma_async") && instruction->operand_count &&
           instruction->operands->kind == PTX_VECTOR;
}

/* ---- Sums in flight ---- */

uint8_t *sum_sets_find(Lowering *lowering, const PtxFunction *function)
{
    uint8_t *sets = NULL;
    for (uint32_t i = 0; i < function->instruction_count && lowering->sum_sets + 1 < SUM_SETS;
         i++) {
        if (!is_product(&function->instructions[i]))
            continue;
        if (!sets)
            sets = g_new0(uint8_t, function->register_count);
        const PtxOperand *sums = function->instructions[i].operands;
        bool is_new = false;
        for (const PtxOperand *sum = sums->items; sum < sums->items + sums->item_count; sum++) {
            if (sum->kind == PTX_REGISTER && !sets[sum->index]) {
                sets[sum->index] = (uint8_t)(lowering->sum_sets + 1);
                is_new = true;
            }
        }
        lowering->sum_sets += is_new;
    }
    return sets;
}

static uint64_t sets_among(const Frame *frame, const PtxOperand *operands, uint32_t count)
{
    uint64_t sets = 0;
    for (const PtxOperand *operand = operands; frame->sum_sets && operand < operands + count;
         operand++) {
        if (operand->kind == PTX_REGISTER)
            sets |= UINT64_C(1) << frame->sum_sets[operand->index];
        else if (operand->kind == PTX_VECTOR)
            sets |= sets_among(frame, operand->items, operand->item_count);
    }
    return sets & ~UINT64_C(1);
}

/* The compiler itself copies sums from register to register, and to the stack. */
void check_sums_in_flight(Lowering *lowering, const PtxInstruction *instruction)
{
    Frame *frame = lowering->frame;
    size_t index = (size_t)(instruction - frame->function->function->instructions);
    bool is_wgmma = strcmp(instruction->opcode, "wgmma") == 0;
    if (is_wgmma || frame->labels[index])
        frame->checked_sets = 0;
    if (is_wgmma || strcmp(instruction->opcode, "mov") == 0 || space_of(instruction) == PTX_LOCAL)
        return;
    uint64_t sets =
        sets_among(frame, instruction->operands, instruction->operand_count) & ~frame->checked_sets;
    if (sets)
        emit_op(lowering, OP_EFFECT, run_use_sums, 0, 0)->operands.mode = sets;
    frame->checked_sets |= sets;
}

/* ---- Products ---- */

static uint32_t read_columns(const PtxInstruction *instruction, uint32_t k)
{
    g_autofree char *depth = g_strdup_printf("k%u", k);
    for (const char *const *name = instruction->modifiers; *name; name++) {
        char *end = NULL;
        uint64_t columns =
            g_str_has_prefix(*name, "m64n") ? g_ascii_strtoull(*name + 4, &end, 10) : 0;
        if (columns && columns <= 256 && columns % TILE_COLUMNS == 0 && strcmp(end, depth) == 0)
            return (uint32_t)columns;
    }
    return 0;
}

static bool has_valid_types(const PtxType *types)
{
    bool is_byte_float[2];
    bool is_byte[2];
    for (int i = 0; i < 2; i++) {
        is_byte_float[i] = types[i + 1] == PTX_E4M3 || types[i + 1] == PTX_E5M2;
        is_byte[i] = types[i + 1] == PTX_U8 || types[i + 1] == PTX_S8;
    }
    PtxType both = types[1] == types[2] ? types[1] : PTX_NO_TYPE;
    if (types[0] == PTX_S32)
        return (is_byte[0] && is_byte[1]) || both == PTX_B1;
    if ((is_byte_float[0] && is_byte_float[1]) || both == PTX_F16)
        return types[0] == PTX_F32 || types[0] == PTX_F16;
    return types[0] == PTX_F32 && (both == PTX_BF16 || both == PTX_TF32);
}

static int64_t immediate(Lowering *lowering, const PtxInstruction *instruction, uint32_t index)
{
    const PtxOperand *operand = operand_at(instruction, index);
    lowering->failed |= operand && operand->kind != PTX_INTEGER;
    return operand ? (int64_t)operand->bits : 0;
}

static bool lower_product(Lowering *lowering, const PtxInstruction *instruction)
{
    const PtxType *types = instruction->types;
    const PtxOperand *operands = instruction->operands;
    bool is_sparse = ptx_has_modifier(instruction, "sp");
    /* After the sums, A, B and any metadata and selector: whether the sums are kept, the signs of A
     * and B, and whether each is transposed. */
    uint32_t keeps = is_sparse ? 5 : 3, signs = keeps + 1, transposes = signs + 2;
    if (instruction->operand_count <= keeps || !has_valid_types(types) ||
        !modifiers_within(instruction, "mma_async sp sync aligned m64n* satfinite and popc"))
        return false;
    uint32_t bits = ptx_type_bits(types[1]);
    bool is_in_registers = operands[1].kind == PTX_VECTOR;
    WgmmaForm *form = program_allocate(lowering->program, sizeof *form);
    *form = (WgmmaForm){
        .columns = read_columns(instruction, (is_sparse ? 512 : 256) / bits),
        .a = {types[1], 2, .negated = immediate(lowering, instruction, signs) < 0},
        .b = {types[2], 2, .negated = immediate(lowering, instruction, signs + 1) < 0},
        .sum = {types[0], types[0], .slices = 64 / bits, .slices_at_once = 64 / bits,
                .is_coarse = bits == 8, .saturates = ptx_has_modifier(instruction, "satfinite")},
        .is_a_in_registers = is_in_registers,
        .is_a_transposed =
            bits == 16 && !is_in_registers && immediate(lowering, instruction, transposes),
        .is_b_transposed =
            bits == 16 && immediate(lowering, instruction, transposes + !is_in_registers),
        .is_sparse = is_sparse,
        .selector = is_sparse ? (uint32_t)immediate(lowering, instruction, 4) : 0,
        .sum_sets = sets_among(lowering->frame, operands, 1),
    };
    if (!form->columns || (is_in_registers && operands[1].item_count != 4) ||
        operands->item_count != form->columns / TILE_COLUMNS * sum_registers(types[0]))
        return false;
    lower_destination(lowering, operands, PTX_B32);
    lower_source(lowering, &operands[2], PTX_B64);
    lower_source(lowering, &operands[keeps], PTX_PRED);
    lower_source(lowering, &operands[1], is_in_registers ? PTX_B32 : PTX_B64);
    lower_source(lowering, operands, PTX_B32);
    if (is_sparse)
        lower_source(lowering, &operands[3], PTX_B32);
    Op *op = finish_op(lowering, OP_WARPGROUP, run_wgmma, 0);
    op->flags |= OP_ALL_LANES;
    op->strict = is_in_registers ? WGMMA_A : WGMMA_A + 1;
    op->space = PTX_SHARED;
    op->data = form;
    lowering->site->order = ORDER_PENDING | ORDER_ASYNC_PROXY;
    return true;
}

bool lower_wgmma(Lowering *lowering, const PtxInstruction *instruction)
{
    if (is_product(instruction))
        return lower_product(lowering, instruction);
    lowering->site->kind = SITE_OTHER;
    if (modifier_among(instruction, "commit_group wait_group") >= 0)
        return lower_group(lowering, instruction, SIM_QUEUE_PRODUCTS);
    finish_op(lowering, OP_EFFECT, run_wgmma_fence, 0);
    return ptx_has_modifier(instruction, "fence");
}
