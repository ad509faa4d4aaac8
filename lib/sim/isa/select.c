/* Finds the rule that an instruction fits, and types its operands by that rule's shape. */
#include "sim/isa/number.h"

#define IS_FINITE (IS_NORMAL | IS_SUBNORMAL)

// clang-format off
static const struct {
    const char *name;
    Mode bits;
} modifier_names[] = {
    {"eq", EQ}, {"ne", LT | GT}, {"lt", LT}, {"le", LT | EQ}, {"gt", GT}, {"ge", GT | EQ},
    {"equ", EQ | UNORDERED}, {"neu", LT | GT | UNORDERED}, {"ltu", LT | UNORDERED},
    {"leu", LT | EQ | UNORDERED}, {"gtu", GT | UNORDERED}, {"geu", GT | EQ | UNORDERED},
    {"num", LT | EQ | GT}, {"nan", UNORDERED},
    {"lo", LO}, {"hi", HI}, {"ls", LO | EQ}, {"hs", HI | EQ},
    {"rn", RN}, {"rz", RZ}, {"rm", RM}, {"rp", RP}, {"rna", RNA},
    {"rni", RN | INTEGRAL}, {"rzi", RZ | INTEGRAL}, {"rmi", RM | INTEGRAL}, {"rpi", RP | INTEGRAL},
    {"ftz", FTZ}, {"sat", SAT}, {"satfinite", SATFINITE}, {"relu", RELU},
    {"approx", APPROX}, {"full", FULL}, {"NaN", KEEP_NAN}, {"xorsign", XORSIGN}, {"abs", ABSOLUTE},
    {"wide", WIDE}, {"cc", CC}, {"and", AND}, {"or", OR}, {"xor", XOR},
    {"l", LEFT}, {"r", RIGHT}, {"clamp", CLAMPED}, {"wrap", WRAPPED}, {"shiftamt", SHIFTAMT},
    {"pack", PACK}, {"v2", V2}, {"v4", V4},
    {"normal", IS_NORMAL}, {"subnormal", IS_SUBNORMAL}, {"infinite", IS_INFINITE},
    {"notanumber", IS_NAN}, {"finite", IS_FINITE}, {"number", IS_FINITE | IS_INFINITE},
    {"f4e", PATTERN(1)}, {"b4e", PATTERN(2)}, {"rc8", PATTERN(3)},
    {"ecl", PATTERN(4)}, {"ecr", PATTERN(5)}, {"rc16", PATTERN(6)},
};

/* An instruction has at most one modifier of each group. */
static const Mode exclusive_groups[] = {
    LT | EQ | GT | UNORDERED | LO | HI | WIDE, ROUNDING | RNA | APPROX | FULL, COMBINATION,
    CLAMPED | WRAPPED, PATTERN(7), IS_FINITE | IS_INFINITE | IS_NAN,
};
// clang-format on

typedef struct {
    GHashTable *modifiers; /* name -> Mode */
    GHashTable *rules;     /* opcode -> GPtrArray of Rule */
} Index;

static void *build_index(void *unused G_GNUC_UNUSED)
{
    static const Rule *const families[] = {
        isa_move_rules,  isa_integer_rules,     isa_bit_rules,  isa_compare_rules,
        isa_float_rules, isa_approximate_rules, isa_half_rules, isa_convert_rules,
    };
    static Index index;

    index.modifiers = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(modifier_names); i++)
        g_hash_table_insert(index.modifiers, (void *)modifier_names[i].name,
                            (void *)&modifier_names[i].bits);

    index.rules = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        for (const Rule *rule = families[i]; rule->opcode; rule++) {
            GPtrArray *rules = g_hash_table_lookup(index.rules, rule->opcode);
            if (!rules) {
                rules = g_ptr_array_new();
                g_hash_table_insert(index.rules, (void *)rule->opcode, rules);
            }
            g_ptr_array_add(rules, (void *)rule);
        }
    }
    return &index;
}

static bool read_modifiers(const Index *index, const PtxInstruction *instruction, Mode *mode)
{
    for (const char *const *name = instruction->modifiers; *name; name++) {
        const Mode *bits = g_hash_table_lookup(index->modifiers, *name);
        if (!bits)
            return false;
        for (size_t i = 0; i < G_N_ELEMENTS(exclusive_groups); i++)
            if ((*bits & exclusive_groups[i]) && (*mode & exclusive_groups[i]))
                return false;
        *mode |= *bits;
    }
    return true;
}

static PtxType letter_type(char letter, const PtxType *types)
{
    switch (letter) {
    case 't':
        return types[0];
    case 's':
        return types[1];
    case 'w':
        return types[0] + 1;
    case 'p':
        return PTX_PRED;
    case 'b':
        return PTX_B8;
    case 'h':
        return PTX_B16;
    default:
        return PTX_U32;
    }
}

static bool is_scalar(const PtxOperand *operand)
{
    return operand->item_count == 0 && operand->kind != PTX_LABEL && operand->kind != PTX_LIST &&
           operand->kind != PTX_ADDRESS;
}

/* Consumes the operand's part of the shape; NULL if it has another shape. */
static const char *fit_operand(const char *shape, const PtxOperand *operand, const PtxType *types,
                               IsaForm *form)
{
    bool is_vector = operand->kind == PTX_VECTOR, is_pair = operand->kind == PTX_PAIR;
    const PtxOperand *items = is_vector || is_pair ? operand->items : operand;
    uint32_t count = is_vector || is_pair ? operand->item_count : 1;

    /* Inline PTX often wraps a lone register in braces. */
    bool braced = is_vector && count > 1;
    if (braced && *shape++ != '{')
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (is_pair && i > 0 && *shape++ != '|')
            return NULL;
        if (!g_ascii_islower(*shape) || !is_scalar(&items[i]))
            return NULL;
        form->types[form->operand_count++] = letter_type(*shape++, types);
    }
    return braced && *shape++ != '}' ? NULL : shape;
}

static bool fit_shape(const Rule *rule, const PtxInstruction *instruction, IsaForm *form)
{
    const char *shape = rule->shape;

    form->operand_count = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        shape = fit_operand(shape, &instruction->operands[i], instruction->types, form);
        if (!shape)
            return false;
        if (*shape == '=') {
            shape++;
            if (form->flags & ISA_WRITES_CARRY)
                form->types[form->operand_count++] = PTX_PRED;
            form->destination_count = form->operand_count;
        }
    }
    if (form->flags & ISA_READS_CARRY)
        form->types[form->operand_count++] = PTX_PRED;
    return *shape == '\0';
}

static bool fit_types(const Rule *rule, const PtxType *types, Mode mode)
{
    TypeSet source_types = rule->source_types ? rule->source_types : T(NO_TYPE);
    /* Only cvt.pack has a third type, that of the bits it shifts along. */
    bool third_fits = types[2] == PTX_NO_TYPE || ((mode & PACK) && types[2] == PTX_B32);
    return (rule->types >> types[0] & 1) && (source_types >> types[1] & 1) && third_fits &&
           types[3] == PTX_NO_TYPE;
}

bool isa_select(const PtxInstruction *instruction, VectorLevel level, IsaForm *form)
{
    static GOnce once = G_ONCE_INIT;
    const Index *index = g_once(&once, build_index, NULL);
    const GPtrArray *rules = g_hash_table_lookup(index->rules, instruction->opcode);
    Mode mode = 0;

    form->expression = NULL;
    if (!rules)
        return isa_select_video(instruction, form) || isa_select_matrix(instruction, level, form);
    if (!read_modifiers(index, instruction, &mode))
        return false;
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        if ((mode & ~rule->optional) != rule->required ||
            !fit_types(rule, instruction->types, mode))
            continue;
        form->flags = rule->flags | (mode & CC ? ISA_WRITES_CARRY : 0);
        if (!fit_shape(rule, instruction, form))
            continue;
        form->handler = rule->meaning->handlers[level];
        if (!(rule->meaning->rounds && mode & (RZ | RM | RP)))
            form->expression = rule->meaning->expression;
        form->mode = mode | (Mode)instruction->types[0] << MODE_TYPE_SHIFT |
                     (Mode)instruction->types[1] << MODE_SOURCE_SHIFT;
        return true;
    }
    return false;
}

uint64_t isa_encode_literal(const PtxOperand *literal, PtxType type)
{
    bool wants_number = type == PTX_F32 || type == PTX_F64 || type == PTX_F16 || type == PTX_BF16;

    if (type == PTX_PRED)
        return literal->bits != 0;
    if (literal->kind == PTX_INTEGER)
        return wants_number ? isa_encode_float((s64)literal->bits, type, RN) : literal->bits;

    /* ptxas narrows a double, but takes the bits of a 0f literal as they are. */
    if (literal->kind == PTX_FLOAT64 && ptx_type_bits(type) < 64)
        return isa_encode_float(as_f64(literal->bits), wants_number ? type : PTX_F32, RN);
    return literal->bits;
}

bool isa_select_named(const char *opcode, const char *const *modifiers, PtxType type,
                      uint32_t operand_count, VectorLevel level, IsaForm *form)
{
    const PtxOperand operands[4] = {{.kind = PTX_REGISTER}};
    PtxInstruction instruction = {
        opcode, modifiers, {type}, .operands = operands, .operand_count = operand_count};
    return isa_select(&instruction, level, form);
}
