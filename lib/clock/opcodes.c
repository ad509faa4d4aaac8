/* The figures are from tests/clock/probe_pipes.cu, and from the machine code of its kernels. */
#include "clock/opcodes.h"

#include <stdio.h>
#include <string.h>

typedef enum {
    HALF = 1 << 0,
    FLOAT = 1 << 1,
    DOUBLE = 1 << 2,
    INT = 1 << 3,
    LONG = 1 << 4,
    TRUTH = 1 << 5,
    ANY = (1 << 6) - 1,
} Types;

typedef struct {
    const char *opcodes; /* each between spaces */
    Types types;
    const char *modifier; /* that it must have, or NULL */
    Expansion expansion;
} Rule;

#define FREE       \
    {              \
        .issue = 0 \
    }
#define ALU(n)                                   \
    {                                            \
        .issue = (n), .alu = (n), .latency = 4.5 \
    }

/* The first that fits counts. */
// clang-format off
static const Rule rules[] = {
    {" mov cvta ret exit prefetch prefetchu createpolicy ", ANY, NULL, FREE},
    {" and or xor not ", TRUTH, NULL, {.issue = 0.2f}},
    {" neg abs ", HALF | FLOAT | DOUBLE, NULL, FREE},

    {" fma mad ", FLOAT, NULL, {1, .fp32 = 1, .latency = 4.2f, .flops = 2}},
    {" add sub mul ", FLOAT, NULL, {1, .fp32 = 1, .latency = 4.2f, .flops = 1}},
    {" fma mad ", DOUBLE, NULL, {1, .fp64 = 1, .latency = 8.2f, .flops = 2}},
    {" add sub mul ", DOUBLE, NULL, {1, .fp64 = 1, .latency = 8.2f, .flops = 1}},
    {" setp set min max ", DOUBLE, NULL, {1, .fp64 = 1, .latency = 12}},
    {" fma ", HALF, NULL, {1, .half = 1, .latency = 4.3f, .flops = 4}},
    {" add sub mul ", HALF, NULL, {1, .half = 1, .latency = 4.3f, .flops = 2}},

    {" div ", FLOAT, "approx", {3, .fp32 = 2, .special = 1, .latency = 28, .flops = 1}},
    {" div ", FLOAT, "full", {6, .fp32 = 3, .special = 1, .latency = 36, .flops = 1}},
    {" div ", FLOAT, NULL, {11, .fp32 = 5, .special = 2, .latency = 57, .flops = 1}},
    {" div ", DOUBLE, NULL, {26, .fp64 = 8, .special = 1, .latency = 123, .flops = 1}},
    {" sin cos ", FLOAT, NULL, {2, .fp32 = 1, .special = 1, .latency = 22, .flops = 1}},
    {" rcp sqrt ", FLOAT, "rn", {11, .fp32 = 4, .special = 1, .latency = 60, .flops = 1}},
    {" rcp sqrt ", DOUBLE, "rn", {26, .fp64 = 8, .special = 1, .latency = 91, .flops = 1}},
    {" rcp sqrt rsqrt ex2 lg2 ", ANY, "ftz", {1, .special = 1, .latency = 18, .flops = 1}},
    {" rsqrt ", DOUBLE, NULL, {12, .fp64 = 5, .special = 1, .latency = 70, .flops = 1}},
    {" rcp sqrt rsqrt ex2 lg2 ", ANY, NULL, {4, 2, .alu = 1, .special = 1, .latency = 34, .flops = 1}},
    {" tanh ", ANY, NULL, {1, .special = 1, .latency = 18, .flops = 1}},

    {" add sub neg addc subc ", INT, NULL, {1, .alu = 0.1f, .latency = 4.5}},
    {" add sub neg addc subc ", LONG, NULL, {1.6f, .alu = 1, .latency = 8}},
    {" mul mad ", INT, "hi", {1, .multiplier = 2, .latency = 9}},
    {" mul mad ", INT, "wide", {1, .multiplier = 1.5f, .latency = 6}},
    {" mul mad madc mul24 mad24 dp4a dp2a ", INT, NULL, {1, .multiplier = 1, .latency = 4.3f}},
    {" mul mad madc ", LONG, "hi", {8, .multiplier = 8, .latency = 30}},
    {" mul mad madc ", LONG, NULL, {4, .multiplier = 4, .latency = 16}},
    {" div rem ", INT, NULL, {18, .alu = 5, .multiplier = 6, .special = 3, .latency = 125}},
    /* nvcc tests for operands that fit in 32 bits, so this is the long way. */
    {" div rem ", LONG, NULL, {90, .alu = 30, .multiplier = 55, .special = 3, .latency = 360}},
    {" popc clz bfind brev ", INT, NULL, {1, .special = 1, .latency = 18}},
    {" popc clz bfind brev ", LONG, NULL, {3, .special = 2, .latency = 28}},
    {" shl ", INT, NULL, {1, .alu = 0.2f, .latency = 4.5}},
    {" bfe bfi ", INT, NULL, ALU(2)},
    {" setp ", LONG, NULL, {2, .alu = 2, .latency = 10}},
    {" setp ", ANY, NULL, {1, .alu = 1, .latency = 6}},
    {" vote activemask ", ANY, NULL, {1, .alu = 1, .latency = 13}},
    {" redux match ", ANY, NULL, {2, .alu = 4, .latency = 40}},
    {" shfl ld ldu st atom red bra bar barrier cp ldmatrix stmatrix mma wmma wgmma tex tld4 suld sust"
     " mbarrier membar fence call ", ANY, NULL, {.issue = 1}},
    {NULL, LONG | DOUBLE, NULL, ALU(2)},
    {NULL, ANY, NULL, ALU(1)},
};
// clang-format on

static Types class_of(PtxType type)
{
    if (type == PTX_PRED)
        return TRUTH;
    if (!ptx_type_is_float(type))
        return type != PTX_NO_TYPE && ptx_type_bits(type) > 32 ? LONG : INT;
    return type == PTX_F64 ? DOUBLE : type == PTX_F32 ? FLOAT : HALF;
}

static Expansion conversion(const PtxInstruction *instruction)
{
    Types to = class_of(instruction->types[0]), from = class_of(instruction->types[1]);
    if (!((to | from) & (HALF | FLOAT | DOUBLE)))
        return (Expansion){0.5f, .alu = 0.3f, .latency = 2};
    if ((to | from) & HALF || instruction->types[0] == PTX_TF32 || (to == FLOAT && from == INT) ||
        ptx_has_modifier(instruction, "sat"))
        return (Expansion)ALU(1);
    return (Expansion){1, .special = 1, .latency = 19};
}

Expansion opcode_expansion(const PtxInstruction *instruction)
{
    if (g_str_equal(instruction->opcode, "cvt"))
        return conversion(instruction);
    char word[32];
    snprintf(word, sizeof word, " %s ", instruction->opcode);
    Types type = class_of(instruction->types[0]);
    const Rule *rule = rules;
    while (!(rule->types & type) || (rule->opcodes && !strstr(rule->opcodes, word)) ||
           (rule->modifier && !ptx_has_modifier(instruction, rule->modifier)))
        rule++;
    return rule->expansion;
}

Expansion division_by_invariant(const PtxInstruction *instruction)
{
    bool is_signed = ptx_type_is_signed(instruction->types[0]);
    return (Expansion){is_signed ? 10 : 7, .alu = is_signed ? 5 : 3, .multiplier = 4,
                       .latency = is_signed ? 60 : 45};
}

double matrix_operations(const PtxInstruction *instruction, double *cost)
{
    bool is_group = g_str_equal(instruction->opcode, "wgmma");
    if (!is_group && !g_str_equal(instruction->opcode, "mma") &&
        !ptx_has_modifier(instruction, "mma"))
        return 0;
    /* wmma names no type for halves, and otherwise the inputs' type is second. */
    PtxType input = instruction->types[1];
    *cost = input == PTX_F64                           ? 16
            : input == PTX_F32 || input == PTX_NO_TYPE ? 1
            : input == PTX_TF32                        ? 2
                                                       : ptx_type_bits(input) / 16.0;
    if (ptx_has_modifier(instruction, "sp") ||
        ptx_has_modifier(instruction, "sp::ordered_metadata"))
        *cost /= 2;
    for (const char *const *modifier = instruction->modifiers; *modifier; modifier++) {
        if (**modifier != 'm' || !g_ascii_isdigit((*modifier)[1]))
            continue;
        double operations = is_group ? 0.5 : 2;
        for (char *at = (char *)*modifier; *at;)
            operations *= (double)g_ascii_strtoull(at + 1, &at, 10);
        return operations;
    }
    return 0;
}
