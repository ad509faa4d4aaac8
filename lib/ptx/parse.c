/* The top of the grammar: a module, its functions and their statements. */
#include "ptx/parser.h"

enum { MAX_TEXT_SIZE = 1 << 30, MAX_THREADS = 1 << 20 };

typedef struct {
    PtxModule public;
    Arena arena;
} Module;

static void block(Parser *p);

GQuark ptx_error_quark(void)
{
    return g_quark_from_static_string("warpschool-ptx-error");
}

static void *keep_pointers(Parser *p, GPtrArray *pointers, uint32_t *count)
{
    *count = pointers->len;
    void *kept = arena_copy(p->arena, pointers->pdata, pointers->len * sizeof(void *));
    g_ptr_array_set_size(pointers, 0);
    return kept;
}

static void *keep_elements(Parser *p, GArray *array, uint32_t *count)
{
    *count = array->len;
    void *kept =
        arena_copy(p->arena, array->data, (size_t)array->len * g_array_get_element_size(array));
    g_array_set_size(array, 0);
    return kept;
}

static void skip_statement(Parser *p)
{
    while (p->token.kind != TOKEN_END && !ptx_at(p, ";"))
        ptx_advance(p);
    ptx_expect(p, ";");
}

/* linkage = (".extern" | ".visible" | ".weak" | ".common")? */
static Linkage linkage(Parser *p)
{
    if (ptx_accept(p, ".extern"))
        return (Linkage){.is_extern = true};
    return (Linkage){.is_visible = ptx_accept(p, ".visible") || ptx_accept(p, ".weak") ||
                                   ptx_accept(p, ".common")};
}

/* ---- Statements ---- */

/* label = name ":" (".branchtargets" list | ".calltargets" list | ".callprototype" ... ";")? */
static void label(Parser *p)
{
    Token name = ptx_advance(p);
    ptx_expect(p, ":");
    PtxOperand meaning = {.kind = PTX_LABEL, .index = p->instructions->len};
    if (ptx_accept(p, ".branchtargets") || ptx_accept(p, ".calltargets")) {
        meaning = ptx_target_list(p);
    } else if (ptx_accept(p, ".callprototype")) {
        skip_statement(p);
        meaning = (PtxOperand){.kind = PTX_LIST};
    } else if (p->instructions->len == 0) {
        g_hash_table_insert(p->function_at, (char *)ptx_keep_text(p, &name), p->function);
    }
    ptx_declare(p, &name, meaning);
}

static bool at_label(Parser *p)
{
    if (p->token.kind != TOKEN_NAME || *p->cursor == '.')
        return false;
    Token next = ptx_peek(p);
    return token_is(&next, ":");
}

static void directive_in_function(Parser *p)
{
    if (ptx_accept(p, ".loc")) {
        ptx_loc_directive(p);
    } else if (ptx_accept(p, ".reg")) {
        ptx_registers(p);
    } else if (ptx_accept(p, ".pragma")) {
        skip_statement(p);
    } else if (ptx_accept(p, ".file")) {
        ptx_file_directive(p);
    } else {
        Linkage link = linkage(p);
        if (!ptx_at_variables(p))
            ptx_fail(p, &p->token, "unknown directive");
        ptx_variables(p, link);
    }
}

/* statements = (block | directive | label | instruction)* "}" */
static void statements(Parser *p)
{
    while (!ptx_accept(p, "}")) {
        if (ptx_accept(p, "{"))
            block(p);
        else if (p->token.kind == TOKEN_DOTTED)
            directive_in_function(p);
        else if (at_label(p))
            label(p);
        else if (!ptx_accept(p, ";"))
            ptx_instruction(p);
    }
}

static void block(Parser *p)
{
    ptx_descend(p);
    ptx_open_scope(p);
    statements(p);
    ptx_close_scope(p);
    ptx_ascend(p);
}

/* ---- Functions ---- */

/* parameters = ("(" (parameter ("," parameter)*)? ")")? */
static const PtxVariable *const *parameters(Parser *p, uint32_t *count)
{
    if (ptx_accept(p, "(") && !ptx_accept(p, ")")) {
        do
            g_ptr_array_add(p->pointers, ptx_parameter(p));
        while (ptx_accept(p, ","));
        ptx_expect(p, ")");
    }
    return keep_pointers(p, p->pointers, count);
}

/* extents = (x ("," y ("," z)?)?)? */
static void extents(Parser *p, uint32_t extent[3])
{
    extent[0] = extent[1] = extent[2] = 1;
    for (int i = 0; i < 3 && (i == 0 ? p->token.kind == TOKEN_INTEGER : ptx_accept(p, ",")); i++)
        extent[i] = (uint32_t)ptx_count(p, MAX_THREADS);
}

/* tuning = (".pragma" ... ";" | directive extents)*. Only limits on the block change behaviour. */
static void tuning(Parser *p, PtxFunction *function)
{
    static const char *const hints[] = {".minnctapersm",      ".maxnctapersm",
                                        ".maxnreg",           ".noreturn",
                                        ".abi_preserve",      ".abi_preserve_control",
                                        ".explicitcluster",   ".maxclusterrank",
                                        ".blocksareclusters", NULL};
    uint32_t extent[3];
    for (;;) {
        if (ptx_accept(p, ".pragma")) {
            skip_statement(p);
        } else if (ptx_accept(p, ".reqntid")) {
            extents(p, function->required_threads);
        } else if (ptx_accept(p, ".reqnctapercluster")) {
            extents(p, function->required_cluster);
        } else if (ptx_accept(p, ".maxntid")) {
            extents(p, extent);
            uint64_t threads = (uint64_t)extent[0] * extent[1] * extent[2];
            function->max_threads = (uint32_t)MIN(threads, MAX_THREADS);
        } else if (g_strv_contains(hints, ptx_token_text(p, &p->token))) {
            ptx_advance(p);
            extents(p, extent);
        } else {
            return;
        }
    }
}

/* A function may be declared many times, and has one PtxFunction. */
static PtxFunction *function_named(Parser *p, const Token *name)
{
    PtxFunction *function = g_hash_table_lookup(p->function_named, ptx_token_text(p, name));
    if (function)
        return function;
    function = ARENA_NEW(p->arena, PtxFunction);
    function->name = ptx_keep_text(p, name);
    function->source_name = ptx_function_source_name(p->arena, function->name);
    g_hash_table_insert(p->function_named, (char *)function->name, function);
    g_ptr_array_add(p->functions, function);
    ptx_declare_function(p, name, function);
    return function;
}

static void body(Parser *p, PtxFunction *function)
{
    p->function = function;
    p->location = NULL;
    statements(p);
    p->function = NULL;
    function->is_defined = true;
    function->instructions = keep_elements(p, p->instructions, &function->instruction_count);
    function->registers = keep_elements(p, p->registers, &function->register_count);
    function->variables = keep_pointers(p, p->locals, &function->variable_count);
}

/* function = (".entry" | ".func" attribute? parameters) name parameters tuning (body | ";") */
static void function(Parser *p, Linkage link)
{
    PtxFunction head = {.is_kernel = ptx_at(p, ".entry")};
    ptx_advance(p);
    bool is_managed = false;
    if (ptx_accept(p, ".attribute"))
        ptx_skip_attribute(p, &is_managed);

    ptx_open_scope(p);
    head.results = parameters(p, &head.result_count);
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a function's name");
    head.params = parameters(p, &head.param_count);
    tuning(p, &head);

    PtxFunction *declared = function_named(p, &name);
    head.name = declared->name;
    head.source_name = declared->source_name;
    head.is_visible = declared->is_visible || link.is_visible;
    if (!declared->is_defined)
        *declared = head;
    if (ptx_accept(p, "{")) {
        if (declared->is_defined)
            ptx_fail(p, &name, "'%s' is defined twice", head.name);
        body(p, declared);
    } else if (p->token.kind != TOKEN_DOTTED) { /* a declaration's ";" is optional */
        ptx_expect(p, ";");
    }
    ptx_close_scope(p);
}

static PtxFunction *declared_function(Parser *p)
{
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a function's name");
    PtxFunction *declared = g_hash_table_lookup(p->function_named, ptx_token_text(p, &name));
    if (!declared)
        ptx_fail(p, &name, "this function is not declared");
    return declared;
}

/* alias = name "," name ";", after .alias */
static void alias(Parser *p)
{
    PtxFunction *other_name = declared_function(p);
    ptx_expect(p, ",");
    PtxFunction copy = *declared_function(p);
    ptx_expect(p, ";");
    copy.name = other_name->name;
    copy.is_visible = other_name->is_visible;
    *other_name = copy;
}

/* ---- The module ---- */

/* target = name ("," name)*, after .target */
static void target(Parser *p, PtxModule *module)
{
    do {
        Token token = ptx_expect_kind(p, TOKEN_NAME, "a target");
        const char *name = ptx_token_text(p, &token);
        if (g_str_has_prefix(name, "sm_") || g_str_has_prefix(name, "compute_"))
            module->target = (uint32_t)g_ascii_strtoull(strchr(name, '_') + 1, NULL, 10);
        module->is_debug |= g_str_equal(name, "debug");
    } while (ptx_accept(p, ","));
}

static void declaration(Parser *p)
{
    Linkage link = linkage(p);
    if (ptx_at(p, ".entry") || ptx_at(p, ".func"))
        function(p, link);
    else if (ptx_at_variables(p))
        ptx_variables(p, link);
    else
        ptx_fail(p, &p->token, "expected a function, a variable or a directive");
}

static void directive_in_module(Parser *p, PtxModule *module)
{
    if (ptx_accept(p, ".version")) {
        ptx_expect_kind(p, TOKEN_FLOAT64, "a version, such as 8.0");
    } else if (ptx_accept(p, ".target")) {
        target(p, module);
    } else if (ptx_accept(p, ".address_size")) {
        if (!ptx_accept(p, "64"))
            ptx_fail(p, &p->token, "only 64-bit addresses are supported");
    } else if (ptx_accept(p, ".file")) {
        ptx_file_directive(p);
    } else if (ptx_accept(p, ".loc")) {
        ptx_loc_directive(p);
    } else if (ptx_accept(p, ".section")) {
        ptx_section(p);
    } else if (ptx_accept(p, ".pragma")) {
        skip_statement(p);
    } else if (ptx_accept(p, ".alias")) {
        alias(p);
    } else if (!ptx_accept(p, ";")) {
        declaration(p);
    }
}

/* module = ".version" ... directive* */
static bool parse_module(Parser *p, PtxModule *module)
{
    if (setjmp(p->on_error))
        return false;
    ptx_open_scope(p);
    ptx_advance(p);
    if (!ptx_at(p, ".version"))
        ptx_fail(p, &p->token, "expected '.version', with which PTX starts");
    while (p->token.kind != TOKEN_END)
        directive_in_module(p, module);
    module->functions = keep_pointers(p, p->functions, &module->function_count);
    module->variables = keep_pointers(p, p->variables, &module->variable_count);
    return true;
}

static void parser_init(Parser *p, Module *module)
{
    const char *text = module->public.text;
    *p = (Parser){
        .arena = &module->arena,
        .text = text,
        .cursor = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), /* a byte order mark */
        .line = 1,
        .scratch = g_string_new(NULL),
        .transcript = g_string_new(NULL),
        .functions = g_ptr_array_new(),
        .variables = g_ptr_array_new(),
        .function_named = g_hash_table_new(g_str_hash, g_str_equal),
        .function_at = g_hash_table_new(g_str_hash, g_str_equal),
        .mnemonics = g_hash_table_new(g_str_hash, g_str_equal),
        .files = g_hash_table_new(NULL, NULL),
        .latest_at = ptx_new_position_table(),
        .locations = g_ptr_array_new(),
        .instructions = g_array_new(false, false, sizeof(PtxInstruction)),
        .registers = g_array_new(false, false, sizeof(PtxRegister)),
        .locals = g_ptr_array_new(),
        .operands = g_array_new(false, false, sizeof(PtxOperand)),
        .relocations = g_array_new(false, false, sizeof(PtxRelocation)),
        .pointers = g_ptr_array_new(),
        .initial = g_byte_array_new(),
    };
    for (int kind = 0; kind < SECTION_COUNT; kind++)
        p->sections[kind] = (Section){g_byte_array_new(), g_hash_table_new(NULL, NULL)};
}

static void parser_clear(Parser *p)
{
    ptx_free_scopes(p);
    g_string_free(p->scratch, true);
    g_string_free(p->transcript, true);
    g_ptr_array_unref(p->functions);
    g_ptr_array_unref(p->variables);
    g_hash_table_unref(p->function_named);
    g_hash_table_unref(p->function_at);
    g_hash_table_unref(p->mnemonics);
    g_hash_table_unref(p->files);
    g_hash_table_unref(p->latest_at);
    g_ptr_array_unref(p->locations);
    g_array_unref(p->instructions);
    g_array_unref(p->registers);
    g_ptr_array_unref(p->locals);
    g_array_unref(p->operands);
    g_array_unref(p->relocations);
    g_ptr_array_unref(p->pointers);
    g_byte_array_unref(p->initial);
    for (int kind = 0; kind < SECTION_COUNT; kind++) {
        g_byte_array_unref(p->sections[kind].bytes);
        g_hash_table_unref(p->sections[kind].symbols);
    }
}

PtxModule *ptx_parse(const char *text, size_t length, const char *const *library_dirs,
                     GError **error)
{
    if (length > MAX_TEXT_SIZE) {
        g_set_error(error, PTX_ERROR, 0, "the PTX is larger than %d MiB", MAX_TEXT_SIZE >> 20);
        return NULL;
    }
    Module *module = g_new0(Module, 1);
    arena_init(&module->arena);
    module->public.text = arena_string(&module->arena, length ? text : "", length);

    Parser parser;
    parser_init(&parser, module);
    PtxModule *result = &module->public;
    if (parse_module(&parser, result)) {
        ptx_name_locations(&parser, library_dirs);
        ptx_apply_debug_names(&parser);
    } else {
        g_propagate_error(error, parser.error);
        g_clear_pointer(&result, ptx_module_free);
    }
    parser_clear(&parser);
    return result;
}

void ptx_module_free(PtxModule *module)
{
    if (!module)
        return;
    arena_clear(&((Module *)module)->arena);
    g_free(module);
}
