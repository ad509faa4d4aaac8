/* The PTX reader, on hand-written text and on what the configured nvcc makes of a sample. */
#include "../fuzz/readers.h"
#include "configured.h"
#include "ptx/ptxas.h"
#include "unit.h"

#define HEAD ".version 8.0\n.target sm_80\n.address_size 64\n"
#define SAMPLES WS_SRCDIR "/tests/fuzz/"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxModule, ptx_module_free)

static GBytes *read_file(const char *path)
{
    char *bytes = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static GBytes *compile_sample(const char *output_kind, const char *flag)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *output = g_build_filename(folder, "output", NULL);
    const char *source = SAMPLES "sample.cu";
    const char *argv[] = {WS_NVCC,
                          "-ccbin",
                          WS_CUDA_HOST_COMPILER,
                          "-arch=compute_80",
                          output_kind,
                          flag,
                          "-o",
                          output,
                          source,
                          NULL};
    int status = -1;
    g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL);
    ck_assert_int_eq(status, 0);
    GBytes *bytes = read_file(output);
    unlink(output);
    rmdir(folder);
    return bytes;
}

static PtxModule *parse_text(const char *text, size_t length)
{
    GError *error = NULL;
    PtxModule *module = ptx_parse(text, length, (const char *[]){WS_CUDA_ROOT, NULL}, &error);
    ck_assert_msg(module, "%s", error ? error->message : "");
    return module;
}

static PtxModule *parse_bytes(GBytes *bytes)
{
    return parse_text(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static PtxModule *parse_handwritten(void)
{
    g_autoptr(GBytes) text = read_file(SAMPLES "handwritten.ptx");
    return parse_bytes(text);
}

static const PtxFunction *function_named(const PtxModule *module, const char *source_name)
{
    for (uint32_t i = 0; i < module->function_count; i++)
        if (g_str_equal(module->functions[i]->source_name, source_name))
            return module->functions[i];
    ck_abort_msg("no function %s", source_name);
    return NULL;
}

static const PtxVariable *variable_named(const PtxModule *module, const char *source_name)
{
    for (uint32_t i = 0; i < module->variable_count; i++)
        if (g_str_equal(module->variables[i]->source_name, source_name))
            return module->variables[i];
    ck_abort_msg("no variable %s", source_name);
    return NULL;
}

static const PtxInstruction *instruction_with(const PtxFunction *function, const char *text)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (strstr(function->instructions[i].text, text))
            return &function->instructions[i];
    ck_abort_msg("no instruction with %s", text);
    return NULL;
}

/* Changes a few bytes, or cuts the end off, many times over. Some results must still be valid. */
static void mutate(GBytes *original, bool (*reader)(const void *, size_t))
{
    enum { ROUNDS = 1000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int size = (int)g_bytes_get_size(original);
        if (round % 10 == 0)
            size = g_rand_int_range(random, 1, size);
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(original, NULL), (gsize)size);
        for (int i = 0; i <= round % 3; i++) {
            int at = g_rand_int_range(random, 0, size);
            bytes[at] = round % 2 ? bytes[g_rand_int_range(random, 0, size)]
                                  : (uint8_t)(bytes[at] ^ 1 << g_rand_int_range(random, 0, 8));
        }
        accepted += reader(bytes, (size_t)size);
    }
    ck_assert(accepted > 0 && accepted < ROUNDS);
}

START_TEST(scopes_keep_registers_and_labels_apart)
{
    g_autoptr(PtxModule) module = parse_handwritten();
    const PtxFunction *k = function_named(module, "k");
    const PtxInstruction *outer = instruction_with(k, "%tid.x");
    const PtxInstruction *inner = instruction_with(k, "~0");
    ck_assert_uint_ne(outer->operands[0].index, inner->operands[0].index);
    ck_assert_uint_eq(outer->operands[0].index, instruction_with(k, "brx")->operands[0].index);

    const PtxInstruction *loop = instruction_with(k, "bra again");
    ck_assert(loop->guard->negated);
    ck_assert_ptr_eq(&k->instructions[loop->operands[0].index], inner);
    ck_assert_uint_eq(instruction_with(k, "bra done")->operands[0].index, k->instruction_count);

    const PtxOperand *cases = &instruction_with(k, "brx")->operands[1];
    ck_assert(cases->kind == PTX_LIST && cases->item_count == 4);
    ck_assert_uint_eq(cases->items[0].index, 0);
    ck_assert_uint_eq(cases->items[1].index, k->instruction_count);
}
END_TEST

START_TEST(operands_of_every_kind)
{
    g_autoptr(PtxModule) module = parse_handwritten();
    const PtxFunction *k = function_named(module, "k");
    ck_assert_str_eq(instruction_with(k, "%tid")->operands[1].name, "%tid.x");
    ck_assert_int_eq(instruction_with(k, "%laneid")->operands[1].kind, PTX_SPECIAL);

    const PtxInstruction *load = instruction_with(k, "ld.global");
    ck_assert(ptx_has_modifier(load, "L2::128B") && !ptx_has_modifier(load, "f32"));
    ck_assert(load->types[0] == PTX_F32 && load->types[1] == PTX_NO_TYPE);
    ck_assert_int_eq(load->operands[1].offset, -16);
    ck_assert_uint_eq(load->operands[0].items[1].index,
                      instruction_with(k, "add.f32")->operands[1].index);

    const PtxInstruction *compare = instruction_with(k, "setp");
    ck_assert(compare->operands[0].kind == PTX_PAIR && compare->operands[3].negated);
    ck_assert_int_eq(instruction_with(k, "ld.const")->operands[1].offset, 8);
    ck_assert_int_eq(instruction_with(k, "mov.b64")->operands[0].items[1].kind, PTX_SINK);
    ck_assert_int_eq(instruction_with(k, "tex")->operands[1].items[1].kind, PTX_VECTOR);

    const PtxInstruction *store = instruction_with(k, "st.global");
    ck_assert_str_eq(store->text, "st.global.u32 [late+4], r0;");
    ck_assert_ptr_eq(store->operands[0].items[0].variable, variable_named(module, "late"));
    ck_assert(store->operands[0].offset == 4 && store->operands[0].items[0].offset == 0);
    ck_assert_str_eq(store->location->file, "caf\303\251 1.cu");
}
END_TEST

START_TEST(declarations_and_initialisers)
{
    g_autoptr(PtxModule) module = parse_handwritten();
    const PtxVariable *weights = variable_named(module, "weights");
    ck_assert_uint_eq(weights->size, 16);
    ck_assert_mem_eq(weights->initial, ((float[]){1.5F, -2, 3, 0}), 16);
    ck_assert_mem_eq(variable_named(module, "pairs")->initial, ((uint16_t[]){1, 2, 3, 4}), 8);
    ck_assert_uint_eq(variable_named(module, "lone")->align, 4);
    ck_assert_uint_eq(variable_named(module, "low")->relocation_count, 4);

    const PtxVariable *late = variable_named(module, "late");
    ck_assert(!late->is_extern && late->is_visible);
    ck_assert_mem_eq(late->initial, ((int[]){22, -1, 7}), 12);

    const PtxFunction *k = function_named(module, "k");
    ck_assert(k->is_kernel && k->max_threads == 64);
    ck_assert(k->params[0]->align == 8 && k->params[1]->align == 16 && k->params[1]->size == 24);
    ck_assert_str_eq(module->functions[0]->name, "other_name");
    ck_assert_uint_eq(module->functions[0]->instruction_count, 1);
}
END_TEST

START_TEST(constant_expressions)
{
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {
        {"1 + 2 * 3 - 4", 3},
        {"-8 >> 1", -4},
        {"(.u64)-8 >> 60", 15},
        {"-1 < 0", 1},
        {"-1 < 0U", 0},
        {"-7 / 2", -3},
        {"7 % 4 | 8", 11},
        {"!0 + ~0", 0},
        {"1.5 >= 1.25 && 0x10 == 020", 1},
        {"(1 << 63) / -1", INT64_MIN},
        {"0 ? 1 : 0 ? 2 : 3", 3},
        {"-0f3F800000", 0xbf800000},
        {"1.0 / 4.0", 0x3fd0000000000000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(HEAD ".entry k { op %s; }", cases[i].text);
        g_autoptr(PtxModule) module = parse_text(text, strlen(text));
        uint64_t bits = module->functions[0]->instructions[0].operands[0].bits;
        ck_assert_msg(bits == (uint64_t)cases[i].value, "%s", cases[i].text);
    }
}
END_TEST

START_TEST(bad_text_is_refused_with_its_cause)
{
    g_autofree char *brackets = g_strnfill(100000, '(');
    g_autofree char *deep = g_strconcat(".entry k { op ", brackets, NULL);
    const char *const cases[][2] = {
        {".entry k {\n  bra nowhere; }", "line 5: 'nowhere' is not declared\n    bra nowhere; }\n"
                                         "        ^"},
        {".entry k { { inner: } bra inner; }", "'inner' is not declared"},
        {".entry k { .reg .b32 r<2>; op r2; }", "'r2' is not declared"},
        {".entry k { a: .branchtargets a; }", "not a place to jump to"},
        {".entry k { a: a: }", "declared twice"},
        {".entry k { op 1 / 0; }", "division by zero"},
        {".entry k { op 18446744073709551616; }", "does not fit"},
        {".entry k { ret;", "the text ends"},
        {".global .b8 a[2] = {1, 2, 3};", "too many values"},
        {".global .b64 a[1 << 30][1 << 30];", "too large"},
        {".global .b8 a[1 << 39] = {1};", "MiB of variables"},
        {"/* open", "never closed"},
        {deep, "nested more than"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(HEAD, cases[i][0], NULL);
        g_autoptr(GError) error = NULL;
        ck_assert_ptr_null(ptx_parse(text, strlen(text), NULL, &error));
        ck_assert_msg(strstr(error->message, cases[i][1]), "%s", error->message);
    }
}
END_TEST

START_TEST(windows_line_ends_change_nothing)
{
    const char text[] = "\xef\xbb\xbf.version 8.0\r\n.entry k {\r\n// begin inline asm\r\nop 1,\r\n"
                        "2;\r\n// end inline asm\r\nret;\r\n}\r\n";
    g_autoptr(PtxModule) module = parse_text(text, sizeof text);
    const PtxInstruction *instructions = module->functions[0]->instructions;
    ck_assert_str_eq(instructions[0].text, "op 1, 2;");
    ck_assert(instructions[0].inline_asm && !instructions[1].inline_asm);
    ck_assert_uint_eq(instructions[1].ptx_line, 7);
}
END_TEST

START_TEST(optimised_code_has_callers_and_addresses)
{
    g_autoptr(GBytes) text = compile_sample("-ptx", "-lineinfo");
    g_autoptr(PtxModule) module = parse_bytes(text);
    const PtxFunction *kernel = function_named(module, "demo::kernel<float>");
    const PtxLocation *innermost = instruction_with(kernel, "ld.global.nc")->location;
    ck_assert(innermost->in_library && !innermost->inlined_at->in_library);
    ck_assert_uint_eq(innermost->inlined_at->line, 21);
    ck_assert_uint_eq(innermost->inlined_at->inlined_at->line, 36);
    ck_assert(instruction_with(kernel, "%laneid")->inline_asm);

    const PtxRelocation *second = variable_named(module, "second")->relocations;
    ck_assert_ptr_eq(second->target.variable, variable_named(module, "table"));
    ck_assert(second->target.offset == 4 && second->byte == -1);
    const PtxRelocation *last = &variable_named(module, "packed")->relocations[7];
    ck_assert(last->at == 8 && last->byte == 7);
    ck_assert(variable_named(module, "total")->is_managed);
    mutate(text, read_as_ptx);
}
END_TEST

START_TEST(debug_sections_name_variables)
{
    g_autoptr(GBytes) text = compile_sample("-ptx", "-G");
    g_autoptr(PtxModule) module = parse_bytes(text);
    const PtxFunction *kernel = function_named(module, "demo::kernel<float>");
    ck_assert(module->is_debug);
    ck_assert_str_eq(kernel->params[0]->source_name, "out");
    const PtxOperand *lane = &instruction_with(kernel, ", t, 1")->operands[0];
    ck_assert_pstr_eq(kernel->registers[lane->index].source_name, "lane");

    g_autoptr(GString) stack = g_string_new(NULL);
    for (uint32_t i = 0; i < kernel->stack_variable_count; i++)
        g_string_append_printf(stack, "%s:%zu ", kernel->stack_variables[i].source_name,
                               kernel->stack_variables[i].size);
    ck_assert_str_eq(stack->str, "grid:32 pair:24 letters:5 ");
    mutate(text, read_as_ptx);
}
END_TEST

START_TEST(mutants_of_handwritten_text_are_safe)
{
    g_autoptr(GBytes) text = read_file(SAMPLES "handwritten.ptx");
    mutate(text, read_as_ptx);
}
END_TEST

START_TEST(fat_binaries_give_their_ptx)
{
    const char *const flags[] = {"-Xfatbin=-compress=false", "-Xfatbin=-compress-all"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        g_autoptr(GBytes) fatbin = compile_sample("-fatbin", flags[i]);
        gsize size = 0;
        const void *bytes = g_bytes_get_data(fatbin, &size);
        ck_assert_uint_eq(fatbin_size(bytes), size);
        g_autoptr(GPtrArray) entries = fatbin_read_ptx(bytes, size, NULL);
        const FatbinPtx *ptx = fatbin_choose_ptx(entries, 80);
        g_autoptr(PtxModule) module = parse_text(ptx->text, ptx->length);
        ck_assert(ptx->target == 80 && function_named(module, "demo::kernel<float>")->is_kernel);
        ck_assert(!read_as_fatbin(bytes, size - 1));
        mutate(fatbin, read_as_fatbin);
    }
}
END_TEST

START_TEST(the_newest_target_that_fits_is_chosen)
{
    FatbinPtx ptx[] = {{.target = 90}, {.target = 75}, {.target = 80}, {.target = 100}};
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(ptx); i++)
        g_ptr_array_add(entries, &ptx[i]);
    ck_assert_uint_eq(fatbin_choose_ptx(entries, 86)->target, 80);
    ck_assert_uint_eq(fatbin_choose_ptx(entries, 70)->target, 75);
}
END_TEST

START_TEST(ptxas_reports_are_read)
{
    const char *log = "ptxas info    : Compiling entry function 'k' for 'sm_80'\n"
                      "ptxas info    : Function properties for k\n"
                      "    16 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads\n"
                      "ptxas warning : look\n"
                      "ptxas info    : Used 32 registers, used 1 barriers, 360 bytes cmem[0]\n"
                      "ptxas info    : Compiling entry function 'k' for 'sm_90'\n"
                      "ptxas info    : Function properties for k\n"
                      "ptxas info    : Used 40 registers\n";
    g_autoptr(GHashTable) usages = ptxas_read_usage(log);
    ck_assert_mem_eq(g_hash_table_lookup(usages, "k"), (&(PtxasUsage){80, 32, 16, 8, 12}),
                     sizeof(PtxasUsage));
    g_autofree char *rest = ptxas_without_usage(log);
    ck_assert_str_eq(rest, "ptxas warning : look\n");
}
END_TEST

UNIT_SUITE("ptx", scopes_keep_registers_and_labels_apart, operands_of_every_kind,
           declarations_and_initialisers, constant_expressions, bad_text_is_refused_with_its_cause,
           windows_line_ends_change_nothing, optimised_code_has_callers_and_addresses,
           debug_sections_name_variables, mutants_of_handwritten_text_are_safe,
           fat_binaries_give_their_ptx, the_newest_target_that_fits_is_chosen,
           ptxas_reports_are_read)
