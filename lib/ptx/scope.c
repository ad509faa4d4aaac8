/* Names. Each pair of braces is a scope, which is how inline asm can declare the same register or
 * label at every place where it is expanded. */
#include "ptx/parser.h"

typedef struct {
    PtxOperand meaning;
    RegisterShape unused; /* a register gets its number when first used; then parts is 0 */
    bool is_label;
} Symbol;

/* %r<100> declares %r0 to %r99. Each becomes a Symbol when first used. */
typedef struct {
    RegisterShape shape;
    uint64_t count;
} RegisterRange;

struct Scope {
    Scope *outer;
    GHashTable *symbols; /* name -> Symbol */
    GHashTable *ranges;  /* prefix -> RegisterRange */
    GPtrArray *awaited;  /* operands that name a label which may be yet to come */
};

void ptx_open_scope(Parser *p)
{
    Scope *scope = g_new(Scope, 1);
    *scope = (Scope){p->scope, g_hash_table_new(g_str_hash, g_str_equal),
                     g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()};
    p->scope = scope;
}

static void drop_scope(Parser *p)
{
    Scope *scope = p->scope;
    p->scope = scope->outer;
    g_hash_table_unref(scope->symbols);
    g_hash_table_unref(scope->ranges);
    g_ptr_array_unref(scope->awaited);
    g_free(scope);
}

void ptx_free_scopes(Parser *p)
{
    while (p->scope)
        drop_scope(p);
}

/* Until it is resolved, a label's operand holds where the text mentions it. */
static PtxOperand mention(Parser *p, const Token *name)
{
    return (PtxOperand){.kind = PTX_LABEL,
                        .name = ptx_keep_text(p, name),
                        .index = name->line,
                        .offset = name->start - p->text};
}

static G_NORETURN void fail_at_mention(Parser *p, const PtxOperand *operand, const char *fault)
{
    Token at = {.kind = TOKEN_NAME, .start = p->text + operand->offset, .line = operand->index};
    ptx_fail(p, &at, "'%s' %s", operand->name, fault);
}

/* bits marks a member of a list of targets: if that were a list too, it could contain itself. */
static void resolve(Parser *p, PtxOperand *operand, const PtxOperand *meaning)
{
    if (operand->bits && meaning->kind == PTX_LIST)
        fail_at_mention(p, operand, "is not a place to jump to");
    *operand = *meaning;
}

static void resolve_undeclared(Parser *p, PtxOperand *operand)
{
    if (operand->name[0] != '%')
        fail_at_mention(p, operand, "is not declared");
    *operand =
        (PtxOperand){.kind = PTX_SPECIAL, .name = operand->name, .negated = operand->negated};
}

void ptx_close_scope(Parser *p)
{
    Scope *scope = p->scope;
    bool is_function = scope->outer->outer == NULL;
    for (guint i = 0; i < scope->awaited->len; i++) {
        PtxOperand *operand = scope->awaited->pdata[i];
        const Symbol *symbol = g_hash_table_lookup(scope->symbols, operand->name);
        if (symbol && symbol->is_label)
            resolve(p, operand, &symbol->meaning);
        else if (is_function)
            resolve_undeclared(p, operand);
        else
            g_ptr_array_add(scope->outer->awaited, operand);
    }
    drop_scope(p);
}

void ptx_resolve_later(Parser *p, PtxOperand *label)
{
    g_ptr_array_add(p->scope->awaited, label);
}

static Symbol *add_symbol(Parser *p, Scope *scope, const Token *name, PtxOperand meaning)
{
    Symbol *symbol = ARENA_NEW(p->arena, Symbol);
    symbol->meaning = meaning;
    symbol->meaning.name = ptx_keep_text(p, name);
    if (!g_hash_table_insert(scope->symbols, (char *)symbol->meaning.name, symbol))
        ptx_fail(p, name, "'%s' is declared twice", symbol->meaning.name);
    return symbol;
}

void ptx_declare(Parser *p, const Token *name, PtxOperand meaning)
{
    add_symbol(p, p->scope, name, meaning)->is_label =
        meaning.kind == PTX_LABEL || meaning.kind == PTX_LIST;
}

void ptx_declare_function(Parser *p, const Token *name, const PtxFunction *function)
{
    Scope *module = p->scope;
    while (module->outer)
        module = module->outer;
    add_symbol(p, module, name, (PtxOperand){.kind = PTX_FUNCTION, .function = function});
}

static Symbol *add_register(Parser *p, Scope *scope, const Token *name, RegisterShape shape)
{
    Symbol *symbol = add_symbol(p, scope, name, (PtxOperand){.kind = PTX_REGISTER});
    symbol->unused = shape;
    return symbol;
}

void ptx_declare_register(Parser *p, const Token *name, RegisterShape shape)
{
    add_register(p, p->scope, name, shape);
}

void ptx_declare_register_range(Parser *p, const Token *prefix, RegisterShape shape, uint64_t count)
{
    RegisterRange *range = ARENA_NEW(p->arena, RegisterRange);
    *range = (RegisterRange){shape, count};
    if (!g_hash_table_insert(p->scope->ranges, (char *)ptx_keep_text(p, prefix), range))
        ptx_fail(p, prefix, "these registers are declared twice");
}

static Symbol *find_in_ranges(Parser *p, Scope *scope, const Token *name)
{
    Token prefix = *name;
    while (g_ascii_isdigit(prefix.start[prefix.length - 1]))
        prefix.length--;
    const char *digits = prefix.start + prefix.length;
    size_t digit_count = name->length - prefix.length;
    if (digit_count == 0 || (digit_count > 1 && *digits == '0'))
        return NULL;
    const RegisterRange *range = g_hash_table_lookup(scope->ranges, ptx_token_text(p, &prefix));
    if (!range || g_ascii_strtoull(digits, NULL, 10) >= range->count)
        return NULL;
    return add_register(p, scope, name, range->shape);
}

static PtxOperand new_register(Parser *p, const char *name, PtxType type)
{
    PtxRegister reg = {.name = name, .type = type};
    g_array_append_val(p->registers, reg);
    return (PtxOperand){.kind = PTX_REGISTER, .name = name, .index = p->registers->len - 1};
}

static PtxOperand number_registers(Parser *p, const char *name, RegisterShape shape)
{
    if (shape.parts == 1)
        return new_register(p, name, shape.type);
    PtxOperand *parts = arena_alloc(p->arena, shape.parts * sizeof *parts);
    for (uint32_t i = 0; i < shape.parts; i++) {
        char *part = arena_take_string(p->arena, g_strdup_printf("%s.%c", name, "xyzw"[i]));
        parts[i] = new_register(p, part, shape.type);
    }
    return (PtxOperand){
        .kind = PTX_VECTOR, .name = name, .items = parts, .item_count = shape.parts};
}

PtxOperand ptx_look_up(Parser *p, const Token *name)
{
    Symbol *symbol = NULL;
    for (Scope *scope = p->scope; scope && !symbol; scope = scope->outer) {
        symbol = g_hash_table_lookup(scope->symbols, ptx_token_text(p, name));
        if (!symbol)
            symbol = find_in_ranges(p, scope, name);
    }
    if (!symbol || symbol->is_label)
        return mention(p, name);
    if (symbol->unused.parts) {
        symbol->meaning = number_registers(p, symbol->meaning.name, symbol->unused);
        symbol->unused.parts = 0;
    }
    return symbol->meaning;
}
