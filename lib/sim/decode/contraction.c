/* A mul and an add with no rounding modifier may be fused, and ptxas does so, which changes the
 * last bit. It fuses a product whose every use, through moves and negations, is a sum in the same
 * basic block. Of two products in one sum it takes that with fewer uses, and then the left one. */
#include "sim/decode/lower.h"
#include "sim/isa/isa.h"

enum { LONGEST_CHAIN = 4 }; /* of moves and negations */

typedef struct {
    uint32_t sum;  /* the instruction */
    uint32_t side; /* its operand that is the product: 1 or 2 */
    bool is_negated;
} Use;

/* What becomes of one instruction. */
struct Fusion {
    GArray *uses; /* of a product, or NULL */
    ValueId factors[2];
    const Fusion *product; /* of a sum that is fused, or NULL */
    Use use;
};

typedef struct {
    const PtxFunction *function;
    uint32_t *block_of; /* by instruction */
    GArray **mentions;  /* by register: the instructions that name it, once for each time */
} Body;

static void note_mentions(Body *body, const PtxOperand *operand, uint32_t at)
{
    if (operand->kind == PTX_REGISTER) {
        GArray **mentions = &body->mentions[operand->index];
        if (!*mentions)
            *mentions = g_array_new(FALSE, FALSE, sizeof at);
        g_array_append_val(*mentions, at);
    }
    if (operand->kind == PTX_LABEL)
        body->block_of[operand->index] = body->block_of[at + 1] = 1;
    for (uint32_t i = 0; i < operand->item_count; i++)
        note_mentions(body, &operand->items[i], at);
}

static bool is_opcode(const PtxInstruction *instruction, const char *opcode, uint32_t operands)
{
    return g_str_equal(instruction->opcode, opcode) && instruction->operand_count == operands &&
           instruction->operands[0].kind == PTX_REGISTER;
}

static bool is_product(const PtxInstruction *instruction)
{
    return is_opcode(instruction, "mul", 3) && ptx_type_is_float(instruction->types[0]) &&
           !instruction->guard && modifiers_within(instruction, "ftz");
}

static bool can_take(const PtxInstruction *sum, const PtxInstruction *product)
{
    return (is_opcode(sum, "add", 3) || is_opcode(sum, "sub", 3)) &&
           sum->types[0] == product->types[0] && modifiers_within(sum, "ftz sat") &&
           ptx_has_modifier(sum, "ftz") == ptx_has_modifier(product, "ftz");
}

/* Adds the uses of what an instruction sets; false if one of them cannot take the product. */
static bool find_uses(const Body *body, const PtxInstruction *product, uint32_t from,
                      bool is_negated, int depth, GArray *uses)
{
    const PtxInstruction *all = body->function->instructions;
    uint32_t reg = all[from].operands[0].index;
    const GArray *mentions = body->mentions[reg];
    const uint32_t *at = (const uint32_t *)mentions->data;
    bool can_fuse = at[0] == from && depth < LONGEST_CHAIN;
    for (guint i = 1; i < mentions->len && can_fuse; i++) {
        const PtxInstruction *user = &all[at[i]];
        bool negates = is_opcode(user, "neg", 2) && user->types[0] == product->types[0];
        uint32_t side = 0;
        for (uint32_t k = 0; k < user->operand_count; k++)
            if (user->operands[k].kind == PTX_REGISTER && user->operands[k].index == reg)
                side = k;
        if (!side || at[i] == at[i - 1] || body->block_of[at[i]] != body->block_of[from])
            return false;
        if (can_take(user, product))
            g_array_append_val(uses, ((Use){at[i], side, is_negated}));
        else
            can_fuse = (negates || is_opcode(user, "mov", 2)) && !user->guard &&
                       find_uses(body, product, at[i], is_negated != negates, depth + 1, uses);
    }
    return can_fuse;
}

static int compare_claims(const void *first, const void *second)
{
    const GArray *a = (*(Fusion *const *)first)->uses, *b = (*(Fusion *const *)second)->uses;
    return a->len != b->len
               ? (int)a->len - (int)b->len
               : (int)g_array_index(a, Use, 0).side - (int)g_array_index(b, Use, 0).side;
}

static void claim_sums(Fusion *fusions, Fusion *product)
{
    const Use *uses = (const Use *)product->uses->data;
    for (guint i = 0; i < product->uses->len; i++) {
        if (fusions[uses[i].sum].product) {
            g_clear_pointer(&product->uses, g_array_unref);
            return;
        }
    }
    for (guint i = 0; i < product->uses->len; i++)
        fusions[uses[i].sum] = (Fusion){.product = product, .use = uses[i]};
}

Fusion *fusions_find(const PtxFunction *function)
{
    uint32_t count = function->instruction_count;
    g_autofree uint32_t *block_of = g_new0(uint32_t, count + 1);
    g_autofree GArray **mentions = g_new0(GArray *, function->register_count + 1);
    Body body = {function, block_of, mentions};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < function->instructions[i].operand_count; k++)
            note_mentions(&body, &function->instructions[i].operands[k], i);
    for (uint32_t i = 1; i < count; i++)
        block_of[i] += block_of[i - 1];

    Fusion *fusions = g_new0(Fusion, count + 1);
    g_autoptr(GPtrArray) products = g_ptr_array_new();
    for (uint32_t i = 0; i < count; i++) {
        const PtxInstruction *instruction = &function->instructions[i];
        if (!is_product(instruction))
            continue;
        g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(Use));
        if (find_uses(&body, instruction, i, false, 0, uses) && uses->len > 0) {
            fusions[i].uses = g_steal_pointer(&uses);
            g_ptr_array_add(products, &fusions[i]);
        }
    }
    g_ptr_array_sort(products, compare_claims);
    for (guint i = 0; i < products->len; i++)
        claim_sums(fusions, products->pdata[i]);
    for (uint32_t i = 0; i < function->register_count; i++)
        g_clear_pointer(&mentions[i], g_array_unref);
    return fusions;
}

void fusions_free(Fusion *fusions, const PtxFunction *function)
{
    for (uint32_t i = 0; fusions && i < function->instruction_count; i++)
        g_clear_pointer(&fusions[i].uses, g_array_unref);
    g_free(fusions);
}

/* ---- Lowering ---- */

static bool names_register(const PtxOperand *operand, uint32_t reg)
{
    bool names = operand->kind == PTX_REGISTER && operand->index == reg;
    for (uint32_t i = 0; i < operand->item_count; i++)
        names |= names_register(&operand->items[i], reg);
    return names;
}

/* A factor is copied if its register may be set again before the last sum. */
static ValueId keep_factor(Lowering *lowering, const PtxInstruction *product, const GArray *uses,
                           const PtxOperand *factor)
{
    const PtxInstruction *all = lowering->frame->function->function->instructions, *last = product;
    ValueId value = source_value(lowering, factor, product->types[0]);
    for (guint i = 0; i < uses->len; i++)
        last = MAX(last, &all[g_array_index(uses, Use, i).sum]);
    for (const PtxInstruction *next = product + 1; factor->kind == PTX_REGISTER && next < last;
         next++) {
        if (next->operand_count && names_register(next->operands, factor->index)) {
            ValueId copy = value_new(lowering, VALUE_TEMPORARY, value_is_wide(lowering, value));
            emit_move(lowering, copy, value);
            return copy;
        }
    }
    return value;
}

/* Emits an instruction of the sum's type, on values. */
static void emit_like(Lowering *lowering, const PtxInstruction *sum, const char *opcode,
                      const char *const *modifiers, const ValueId *values, uint32_t count)
{
    IsaForm form;
    if (!isa_select_named(opcode, modifiers, sum->types[0], count, lowering->level, &form)) {
        lowering->failed = true;
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        (i ? add_source : add_destination)(lowering, values[i], ptx_type_bits(sum->types[0]));
    finish_op(lowering, OP_PURE, form.handler, form.mode)->expression = form.expression;
}

static ValueId negated_if(Lowering *lowering, bool negates, const PtxInstruction *sum,
                          ValueId value)
{
    if (!negates)
        return value;
    ValueId result = value_new(lowering, VALUE_TEMPORARY, value_is_wide(lowering, value));
    emit_like(lowering, sum, "neg", (const char *[]){NULL}, (ValueId[]){result, value}, 2);
    return result;
}

bool lower_if_fused(Lowering *lowering, const PtxInstruction *instruction)
{
    const Frame *frame = lowering->frame;
    if (!frame->fusions)
        return false;
    Fusion *fusion = &frame->fusions[instruction - frame->function->function->instructions];
    for (uint32_t i = 0; fusion->uses && i < 2; i++)
        fusion->factors[i] =
            keep_factor(lowering, instruction, fusion->uses, &instruction->operands[i + 1]);
    if (!fusion->product)
        return false;

    const ValueId *factors = fusion->product->factors;
    PtxType type = instruction->types[0];
    bool subtracts = g_str_equal(instruction->opcode, "sub"), is_left = fusion->use.side == 1;
    ValueId addend = source_value(lowering, &instruction->operands[is_left ? 2 : 1], type);
    addend = negated_if(lowering, subtracts && is_left, instruction, addend);
    ValueId factor = negated_if(lowering, fusion->use.is_negated != (subtracts && !is_left),
                                instruction, factors[0]);
    ValueId result = destination_value(lowering, instruction->operands, type);
    const char *const *own = instruction->modifiers;
    const char *modifiers[] = {"rn", own[0], own[0] ? own[1] : NULL, NULL};
    emit_like(lowering, instruction, "fma", modifiers,
              (ValueId[]){result, factor, factors[1], addend}, 4);
    return true;
}
