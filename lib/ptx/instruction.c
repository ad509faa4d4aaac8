/* Instructions and their operands. All instructions have one grammar:
 *     @!p opcode.modifier.type operand, operand; */
#include "ptx/parser.h"

enum { MAX_NUMBERED_LABELS = 256 };

static PtxOperand operand(Parser *p, const char *opcode);

/* Moves the operands above base from the parser's stack to the module. */
static PtxOperand collect(Parser *p, guint base, PtxOperandKind kind)
{
    uint32_t count = p->operands->len - base;
    PtxOperand *items = arena_alloc(p->arena, count * sizeof *items);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = g_array_index(p->operands, PtxOperand, base + i);
        if (items[i].kind == PTX_LABEL)
            ptx_resolve_later(p, &items[i]);
    }
    g_array_set_size(p->operands, base);
    return (PtxOperand){.kind = kind, .items = items, .item_count = count};
}

static void push(Parser *p, PtxOperand item)
{
    g_array_append_val(p->operands, item);
}

/* operands = (operand ("," operand)*)? closer */
static PtxOperand operands(Parser *p, const char *opcode, const char *closer, PtxOperandKind kind)
{
    guint base = p->operands->len;
    if (!ptx_at(p, closer)) {
        do
            push(p, operand(p, opcode));
        while (ptx_accept(p, ","));
    }
    ptx_expect(p, closer);
    return collect(p, base, kind);
}

static PtxOperand vector_part(Parser *p, const PtxOperand *vector, const Token *selector)
{
    for (uint32_t i = 0; i < vector->item_count && selector->length == 2; i++)
        if (selector->start[1] == "xyzw"[i] || selector->start[1] == "rgba"[i])
            return vector->items[i];
    ptx_fail(p, selector, "'%s' has no such part", vector->name);
}

/* The part of v.x, the axis of %tid.x, or the bytes of a video instruction's a.b0. */
static PtxOperand selected(Parser *p, PtxOperand whole, const Token *name)
{
    Token selector = ptx_advance(p);
    if (whole.kind == PTX_VECTOR)
        return vector_part(p, &whole, &selector);
    if (whole.kind == PTX_LABEL && name->start[0] == '%')
        whole = (PtxOperand){.kind = PTX_SPECIAL, .name = whole.name};
    else if (whole.kind != PTX_REGISTER)
        ptx_fail(p, name, "'%s' is not a register", whole.name);
    whole.name =
        arena_take_string(p->arena, g_strconcat(whole.name, ptx_token_text(p, &selector), NULL));
    return whole;
}

/* The offset of a base that is a variable is the address's. */
static PtxOperand address_of(Parser *p, PtxOperand address)
{
    if (address.item_count == 0)
        ptx_fail(p, &p->token, "the address before this is empty");
    PtxOperand *base = (PtxOperand *)address.items;
    if (base->kind == PTX_VARIABLE || base->kind == PTX_REGISTER) {
        address.offset = base->offset;
        base->offset = 0;
    }
    return address;
}

/* array[3] is that element's address: as a value in mov and cvta, else as the place to access. */
static PtxOperand element(Parser *p, PtxOperand array, const char *opcode)
{
    Token at = p->token;
    if (!ptx_at_expression(p))
        ptx_fail(p, &at, "a register as an index is not supported: compute the address");
    PtxOperand index = ptx_expression(p);
    if (index.kind != PTX_INTEGER)
        ptx_fail(p, &at, "expected an integer");
    ptx_expect(p, "]");
    array.offset = (int64_t)(index.bits * (ptx_type_bits(array.variable->type) / 8));
    if (g_str_equal(opcode, "mov") || g_str_equal(opcode, "cvta"))
        return array;
    guint base = p->operands->len;
    push(p, array);
    return address_of(p, collect(p, base, PTX_ADDRESS));
}

/* named = "_" | name (selector | "[" expression "]" | offset)? */
static PtxOperand named(Parser *p, const char *opcode)
{
    Token name = ptx_expect_kind(p, TOKEN_NAME, "an operand");
    if (token_is(&name, "_"))
        return (PtxOperand){.kind = PTX_SINK};
    PtxOperand result = ptx_look_up(p, &name);
    if (p->token.kind == TOKEN_DOTTED)
        result = selected(p, result, &name);
    if (result.kind == PTX_VARIABLE && ptx_accept(p, "["))
        return element(p, result, opcode);
    bool is_base = *opcode == '[';
    if (result.kind == PTX_VARIABLE || (result.kind == PTX_REGISTER && is_base))
        result.offset = ptx_optional_offset(p);
    else if (ptx_at(p, "+"))
        ptx_fail(p, &p->token, "a sum as an operand is not supported: use add");
    return result;
}

static bool at_negated_name(Parser *p, const char *opcode)
{
    if (!ptx_at(p, "!") && !(ptx_at(p, "-") && g_str_equal(opcode, "vmad")))
        return false;
    Token next = ptx_peek(p);
    return next.kind == TOKEN_NAME && !token_is(&next, "WARP_SZ");
}

/* single = "{" operands "}" | "[" operands "]" | "(" operands ")" | "!"? named | expression
 * Inside square brackets, the opcode that is passed down is "[". */
static PtxOperand single(Parser *p, const char *opcode)
{
    if (ptx_accept(p, "{"))
        return operands(p, "", "}", PTX_VECTOR);
    if (ptx_accept(p, "["))
        return address_of(p, operands(p, "[", "]", PTX_ADDRESS));
    if (ptx_at(p, "(") && g_str_equal(opcode, "call")) {
        ptx_advance(p);
        return operands(p, "", ")", PTX_LIST);
    }
    if (at_negated_name(p, opcode)) {
        ptx_advance(p);
        PtxOperand result = named(p, opcode);
        result.negated = true;
        return result;
    }
    return ptx_at_expression(p) ? ptx_expression(p) : named(p, opcode);
}

/* operand = single ("|" single)? */
static PtxOperand operand(Parser *p, const char *opcode)
{
    ptx_descend(p);
    PtxOperand result = single(p, opcode);
    if (ptx_accept(p, "|")) {
        guint base = p->operands->len;
        push(p, result);
        push(p, single(p, opcode));
        result = collect(p, base, PTX_PAIR);
    }
    ptx_ascend(p);
    return result;
}

/* L<3> stands for L0, L1, L2. */
static void push_numbered_labels(Parser *p, const PtxOperand *prefix)
{
    uint64_t count = ptx_count(p, MAX_NUMBERED_LABELS);
    ptx_expect(p, ">");
    for (unsigned i = 0; i < count; i++) {
        PtxOperand label = *prefix;
        label.name = arena_take_string(p->arena, g_strdup_printf("%.100s%u", prefix->name, i));
        push(p, label);
    }
}

/* target-list = name ("<" n ">")? ("," ...)* ";", after .branchtargets or .calltargets */
PtxOperand ptx_target_list(Parser *p)
{
    guint base = p->operands->len;
    do {
        Token name = ptx_expect_kind(p, TOKEN_NAME, "a label or a function");
        PtxOperand target = ptx_look_up(p, &name);
        target.bits = target.kind == PTX_LABEL; /* see resolve in scope.c */
        if (target.kind == PTX_LABEL && ptx_accept(p, "<"))
            push_numbered_labels(p, &target);
        else
            push(p, target);
    } while (ptx_accept(p, ","));
    ptx_expect(p, ";");
    return collect(p, base, PTX_LIST);
}

static PtxInstruction *split_mnemonic(Parser *p, const Token *at, const char *mnemonic)
{
    size_t length = strlen(mnemonic);
    PtxInstruction *form = ARENA_NEW(p->arena, PtxInstruction);
    form->mnemonic = arena_string(p->arena, mnemonic, length);
    char *words = arena_string(p->arena, mnemonic, length);
    form->opcode = words;

    const char **modifiers = arena_alloc(p->arena, (length / 2 + 1) * sizeof *modifiers);
    form->modifiers = modifiers;
    int type_count = 0;
    g_strdelimit(words, ".", '\0');
    for (char *word = words + strlen(words) + 1; word < words + length; word += strlen(word) + 1) {
        PtxType type = ptx_type_named(word);
        if (type == PTX_NO_TYPE)
            *modifiers++ = word;
        else if (type_count < PTX_MAX_TYPES)
            form->types[type_count++] = type;
        else
            ptx_fail(p, at, "this instruction has too many types");
    }
    return form;
}

/* mnemonic = name dotted*. A module has few different ones, so each is taken apart once. */
static const PtxInstruction *mnemonic(Parser *p)
{
    Token opcode = ptx_expect_kind(p, TOKEN_NAME, "an instruction");
    ptx_token_text(p, &opcode);
    while (p->token.kind == TOKEN_DOTTED) {
        Token modifier = ptx_advance(p);
        g_string_append_len(p->scratch, modifier.start, (gssize)modifier.length);
    }
    PtxInstruction *form = g_hash_table_lookup(p->mnemonics, p->scratch->str);
    if (!form) {
        form = split_mnemonic(p, &opcode, p->scratch->str);
        g_hash_table_insert(p->mnemonics, (char *)form->mnemonic, form);
    }
    return form;
}

/* guard = ("@" "!"? named)? */
static const PtxOperand *guard(Parser *p)
{
    if (!ptx_accept(p, "@"))
        return NULL;
    bool negated = ptx_accept(p, "!");
    Token name = p->token;
    PtxOperand predicate = named(p, "");
    if (predicate.kind != PTX_REGISTER ||
        g_array_index(p->registers, PtxRegister, predicate.index).type != PTX_PRED)
        ptx_fail(p, &name, "expected a predicate register");
    predicate.negated = negated;
    return arena_copy(p->arena, &predicate, sizeof predicate);
}

/* instruction = guard mnemonic operands ";" */
void ptx_instruction(Parser *p)
{
    Token first = p->token;
    g_string_truncate(p->transcript, 0);
    p->transcribing = true;
    const PtxOperand *predicate = guard(p);
    PtxInstruction instruction = *mnemonic(p);
    PtxOperand list = operands(p, instruction.opcode, ";", PTX_LIST);
    p->transcribing = false;

    instruction.guard = predicate;
    instruction.operands = list.items;
    instruction.operand_count = list.item_count;
    instruction.text = arena_string(p->arena, p->transcript->str, p->transcript->len);
    instruction.ptx_line = first.line;
    instruction.location = p->location;
    instruction.inline_asm = first.inline_asm;
    g_array_append_val(p->instructions, instruction);
}

bool ptx_has_modifier(const PtxInstruction *instruction, const char *modifier)
{
    return g_strv_contains(instruction->modifiers, modifier);
}
