/* Declarations of registers, parameters and variables, with their initialisers. */
#include "ptx/parser.h"

enum { MAX_DIMENSIONS = 8, MAX_ALIGN = 1 << 24, MAX_INITIALISED_BYTES = 1 << 30 };
#define MAX_VARIABLE_SIZE (UINT64_C(1) << 40)

static const char *const space_names[] = {[PTX_GLOBAL] = ".global",
                                          [PTX_SHARED] = ".shared",
                                          [PTX_CONST] = ".const",
                                          [PTX_LOCAL] = ".local",
                                          [PTX_PARAM] = ".param"};

/* What the names of one declaration share. */
typedef struct {
    PtxVariable variable;
    uint32_t parts; /* of a vector; else 1 */
} Specifiers;

/* sizes[0] is the whole variable's, or 0 if its initialiser decides; sizes[1] is a row's, and so on
 * down to sizes[rank], one scalar's. A vector is one more dimension. */
typedef struct {
    uint64_t sizes[MAX_DIMENSIONS + 2];
    int rank;
} Layout;

static PtxSpace next_space(const Parser *p)
{
    for (PtxSpace space = PTX_GLOBAL; space <= PTX_PARAM; space++)
        if (ptx_at(p, space_names[space]))
            return space;
    return PTX_GENERIC;
}

bool ptx_at_variables(const Parser *p)
{
    return next_space(p) != PTX_GENERIC || ptx_at(p, ".align") || ptx_at(p, ".attribute");
}

/* attribute = "(" anything, with balanced brackets ")", after .attribute */
void ptx_skip_attribute(Parser *p, bool *is_managed)
{
    ptx_expect(p, "(");
    for (size_t open = 1; open > 0; ptx_advance(p)) {
        if (p->token.kind == TOKEN_END)
            ptx_expect(p, ")");
        *is_managed |= ptx_at(p, ".managed");
        open += (size_t)(ptx_at(p, "(") - ptx_at(p, ")"));
    }
}

static uint32_t alignment(Parser *p)
{
    Token at = p->token;
    uint32_t align = (uint32_t)ptx_count(p, MAX_ALIGN);
    if (align == 0 || (align & (align - 1)))
        ptx_fail(p, &at, "an alignment must be a power of two");
    return align;
}

static PtxType type(Parser *p)
{
    Token token = ptx_advance(p);
    if (token_is(&token, ".texref") || token_is(&token, ".surfref") ||
        token_is(&token, ".samplerref"))
        return PTX_B64;
    PtxType named = ptx_type_named(ptx_token_text(p, &token) + 1);
    if (named == PTX_NO_TYPE)
        ptx_fail(p, &token, "expected a type");
    return named;
}

/* specifiers = (space | ".align" n | attribute | ".v2" | ".v4" | type | ".ptr" ...)* */
static Specifiers specifiers(Parser *p)
{
    Specifiers result = {.parts = 1};
    PtxVariable *variable = &result.variable;
    while (p->token.kind == TOKEN_DOTTED) {
        if (next_space(p) != PTX_GENERIC) {
            variable->space = next_space(p);
            ptx_advance(p);
        } else if (ptx_accept(p, ".align")) {
            variable->align = alignment(p);
        } else if (ptx_accept(p, ".attribute")) {
            ptx_skip_attribute(p, &variable->is_managed);
        } else if (ptx_at(p, ".v2") || ptx_at(p, ".v4")) {
            result.parts = (uint32_t)(ptx_advance(p).start[2] - '0');
        } else if (ptx_accept(p, ".ptr")) { /* what follows describes what is pointed to */
            if (next_space(p) != PTX_GENERIC)
                ptx_advance(p);
            if (ptx_accept(p, ".align"))
                alignment(p);
        } else {
            variable->type = type(p);
        }
    }
    if (variable->type == PTX_NO_TYPE)
        ptx_fail(p, &p->token, "expected a type");
    return result;
}

/* registers = specifiers name ("<" n ">")? ("," ...)* ";", after .reg */
void ptx_registers(Parser *p)
{
    Specifiers common = specifiers(p);
    RegisterShape shape = {common.variable.type, common.parts};
    do {
        Token name = ptx_expect_kind(p, TOKEN_NAME, "a register's name");
        if (ptx_accept(p, "<")) {
            ptx_declare_register_range(p, &name, shape, ptx_count(p, UINT32_MAX));
            ptx_expect(p, ">");
        } else {
            ptx_declare_register(p, &name, shape);
        }
    } while (ptx_accept(p, ","));
    ptx_expect(p, ";");
}

/* dimensions = ("[" n? "]")* */
static Layout dimensions(Parser *p, const Specifiers *common)
{
    Token at = p->token;
    Layout layout = {0};
    while (ptx_accept(p, "[")) {
        if (layout.rank == MAX_DIMENSIONS)
            ptx_fail(p, &at, "more than %d dimensions", MAX_DIMENSIONS);
        layout.sizes[layout.rank++] = ptx_at(p, "]") ? 0 : ptx_expression(p).bits;
        ptx_expect(p, "]");
    }
    if (common->parts > 1)
        layout.sizes[layout.rank++] = common->parts;
    layout.sizes[layout.rank] = (ptx_type_bits(common->variable.type) + 7) / 8;
    for (int i = layout.rank - 1; i >= 0; i--) {
        if (layout.sizes[i + 1] == 0)
            ptx_fail(p, &at, "only the first dimension may be empty");
        if (layout.sizes[i] > MAX_VARIABLE_SIZE / layout.sizes[i + 1])
            ptx_fail(p, &at, "this array is too large");
        layout.sizes[i] *= layout.sizes[i + 1];
    }
    return layout;
}

/* ---- Initialisers ---- */

/* address = (name | "generic" "(" name ")") offset */
static PtxOperand address(Parser *p)
{
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a value");
    if (token_is(&name, "generic") && ptx_accept(p, "(")) {
        name = ptx_expect_kind(p, TOKEN_NAME, "a variable");
        ptx_expect(p, ")");
    }
    PtxOperand target = ptx_look_up(p, &name);
    if (target.kind != PTX_VARIABLE && target.kind != PTX_FUNCTION)
        ptx_fail(p, &name, "'%s' is not a variable or a function", target.name);
    target.offset = ptx_optional_offset(p);
    return target;
}

static void relocate(Parser *p, size_t at, PtxOperand target, int byte)
{
    PtxRelocation relocation = {at, target, byte};
    g_array_append_val(p->relocations, relocation);
}

/* masked = 0xFF00 "(" (address | expression) ")": one byte of a value, for packed structs */
static uint64_t masked(Parser *p, size_t at)
{
    Token mask = ptx_advance(p);
    int byte = mask.bits ? __builtin_ctzll(mask.bits) / 8 : 0;
    if (mask.bits != UINT64_C(0xff) << (8 * byte))
        ptx_fail(p, &mask, "a mask must select one byte");
    ptx_expect(p, "(");
    uint64_t bits = 0;
    if (ptx_at_expression(p))
        bits = (ptx_expression(p).bits & mask.bits) >> (8 * byte);
    else
        relocate(p, at, address(p), byte);
    ptx_expect(p, ")");
    return bits;
}

static uint64_t encode(PtxOperand literal, PtxType type)
{
    union {
        uint64_t bits;
        double f64;
        float f32;
    } value = {literal.bits};
    bool is_single = type == PTX_F32 || (type == PTX_B32 && literal.kind != PTX_INTEGER);
    if (is_single && literal.kind == PTX_FLOAT64)
        value.f32 = (float)value.f64;
    else if (is_single && literal.kind == PTX_INTEGER)
        value.f32 = (float)(int64_t)literal.bits;
    else if (type == PTX_F64 && literal.kind == PTX_FLOAT32)
        value.f64 = value.f32;
    else if (type == PTX_F64 && literal.kind == PTX_INTEGER)
        value.f64 = (double)(int64_t)literal.bits;
    return value.bits;
}

static bool at_mask(Parser *p)
{
    if (p->token.kind != TOKEN_INTEGER || p->token.length < strlen("0xFF"))
        return false;
    Token next = ptx_peek(p);
    return token_is(&next, "(");
}

static void check_initialised_size(Parser *p, uint64_t size)
{
    if (size > MAX_INITIALISED_BYTES - p->initialised_bytes)
        ptx_fail(p, &p->token, "more than %d MiB of variables have initialisers",
                 MAX_INITIALISED_BYTES >> 20);
}

/* scalar = masked | expression | address */
static void scalar(Parser *p, PtxType type, size_t at, size_t size)
{
    uint64_t bits = 0;
    if (at_mask(p)) {
        bits = masked(p, at);
    } else if (ptx_at_expression(p)) {
        bits = encode(ptx_expression(p), type);
    } else if (size >= sizeof(uint64_t)) {
        relocate(p, at, address(p), -1);
    } else {
        PtxOperand target = address(p);
        for (size_t byte = 0; byte < size; byte++)
            relocate(p, at + byte, target, (int)byte);
    }
    check_initialised_size(p, at + size);
    guint filled = p->initial->len;
    g_byte_array_set_size(p->initial, (guint)(at + size));
    memset(p->initial->data + filled, 0, at + size - filled);
    memcpy(p->initial->data + at, &bits, MIN(size, sizeof bits));
}

/* value = scalar | "{" (value ("," value)*)? "}". Returns the size of what was listed. */
static size_t value(Parser *p, PtxType type, const Layout *layout, int level, size_t at)
{
    if (level == layout->rank) {
        scalar(p, type, at, layout->sizes[level]);
        return layout->sizes[level];
    }
    ptx_expect(p, "{");
    size_t listed = 0;
    if (ptx_accept(p, "}"))
        return listed;
    do {
        if (layout->sizes[level] && listed == layout->sizes[level])
            ptx_fail(p, &p->token, "too many values");
        check_initialised_size(p, at + listed);
        value(p, type, layout, level + 1, at + listed);
        listed += layout->sizes[level + 1];
    } while (ptx_accept(p, ","));
    ptx_expect(p, "}");
    return listed;
}

static void initialiser(Parser *p, PtxVariable *variable, const Layout *layout)
{
    g_byte_array_set_size(p->initial, 0);
    g_array_set_size(p->relocations, 0);
    size_t listed = value(p, variable->type, layout, 0, 0);
    if (variable->size == 0)
        variable->size = listed;
    check_initialised_size(p, variable->size);
    p->initialised_bytes += variable->size;

    uint8_t *initial = arena_alloc(p->arena, variable->size);
    if (p->initial->len)
        memcpy(initial, p->initial->data, p->initial->len);
    variable->initial = initial;
    variable->relocation_count = p->relocations->len;
    variable->relocations =
        arena_copy(p->arena, p->relocations->data, p->relocations->len * sizeof(PtxRelocation));
}

/* ---- Variables ---- */

static PtxVariable describe(Parser *p, const Token *name, const Specifiers *common,
                            const Layout *layout)
{
    PtxVariable variable = common->variable;
    variable.name = ptx_keep_text(p, name);
    variable.source_name = variable.space == PTX_PARAM
                               ? variable.name
                               : ptx_variable_source_name(p->arena, variable.name);
    variable.size = layout->sizes[0];
    variable.is_array = layout->rank > (common->parts > 1);
    if (!variable.align)
        variable.align = (uint32_t)layout->sizes[layout->rank] * common->parts;
    return variable;
}

static PtxVariable *declare(Parser *p, const Token *name, const PtxVariable *description)
{
    PtxVariable *variable = arena_copy(p->arena, description, sizeof *description);
    if (!token_is(name, "_"))
        ptx_declare(p, name, (PtxOperand){.kind = PTX_VARIABLE, .variable = variable});
    return variable;
}

/* At module scope, a variable may be declared .extern before or after it is defined. */
static PtxVariable *declare_or_complete(Parser *p, const Token *name,
                                        const PtxVariable *description)
{
    PtxVariable *earlier = p->function ? NULL : (PtxVariable *)ptx_look_up(p, name).variable;
    if (earlier && earlier->space == description->space &&
        (earlier->is_extern || description->is_extern)) {
        if (!description->is_extern)
            *earlier = *description;
        return earlier;
    }
    PtxVariable *variable = declare(p, name, description);
    g_ptr_array_add(p->function ? p->locals : p->variables, variable);
    return variable;
}

/* variables = specifiers name dimensions ("=" value)? ("," ...)* ";" */
void ptx_variables(Parser *p, Linkage linkage)
{
    Token first = p->token;
    Specifiers common = specifiers(p);
    if (common.variable.space == PTX_GENERIC)
        ptx_fail(p, &first, "expected a state space, such as .global");
    common.variable.is_extern = linkage.is_extern;
    common.variable.is_visible = linkage.is_visible;
    do {
        Token name = ptx_expect_kind(p, TOKEN_NAME, "a variable's name");
        Layout layout = dimensions(p, &common);
        PtxVariable description = describe(p, &name, &common, &layout);
        PtxVariable *variable = declare_or_complete(p, &name, &description);
        if (!linkage.is_extern && ptx_accept(p, "="))
            initialiser(p, variable, &layout);
    } while (ptx_accept(p, ","));
    ptx_expect(p, ";");
}

/* parameter = ".param" specifiers name dimensions */
PtxVariable *ptx_parameter(Parser *p)
{
    if (ptx_at(p, ".reg"))
        ptx_fail(p, &p->token, "parameters in registers are not supported: use .param");
    ptx_expect(p, ".param");
    Specifiers common = specifiers(p);
    common.variable.space = PTX_PARAM;
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a parameter's name");
    Layout layout = dimensions(p, &common);
    PtxVariable description = describe(p, &name, &common, &layout);
    return declare(p, &name, &description);
}
