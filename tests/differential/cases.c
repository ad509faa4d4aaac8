/* Expands the lines of forms.txt into cases, and wraps each case's body in a kernel. */
#include "cases.h"

#include <math.h>
#include <string.h>

enum { RANDOM_KERNELS = 200, DIGEST_DIGITS = 8 };

Case *case_new(const char *name)
{
    Case *test = g_new0(Case, 1);

    test->name = g_strdup(name);
    test->body = g_string_new(NULL);
    test->inputs = g_ptr_array_new();
    test->outputs = g_ptr_array_new();
    return test;
}

static void case_free(void *data)
{
    Case *test = data;

    g_free(test->name);
    g_string_free(test->body, true);
    g_ptr_array_unref(test->inputs);
    g_ptr_array_unref(test->outputs);
    g_free(test);
}

uint32_t case_add_input(Case *test, const char *type)
{
    g_ptr_array_add(test->inputs, (void *)value_type(type));
    return test->inputs->len - 1;
}

uint32_t case_add_output(Case *test, const char *type)
{
    g_ptr_array_add(test->outputs, (void *)value_type(type));
    return test->outputs->len - 1;
}

/* Replaces $type, &type or either with *count by registers, and returns what follows. */
static const char *append_value(Case *test, const char *text)
{
    bool is_input = *text++ == '$';
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789");
    g_autofree char *type = g_strndup(text, length);
    bool is_vector = text[length] == '*';
    int count = is_vector ? text[length + 1] - '0' : 1;

    g_string_append(test->body, is_vector ? "{" : "");
    for (int i = 0; i < count; i++)
        g_string_append_printf(test->body, "%s%%%s%u", i ? ", " : "", is_input ? "in" : "out",
                               is_input ? case_add_input(test, type) : case_add_output(test, type));
    g_string_append(test->body, is_vector ? "}" : "");
    return text + length + (is_vector ? 2 : 0);
}

static Case *case_from_form(const char *form)
{
    g_auto(GStrv) parts = g_strsplit(form, " ~ ", 2);
    Case *test = case_new(parts[0]);

    for (const char *text = parts[0]; *text;) {
        if (*text == '$' || *text == '&')
            text = append_value(test, text);
        else
            g_string_append_c(test->body, *text++);
    }
    g_string_append(test->body, ";\n");

    if (parts[1]) {
        char *rest;
        test->is_approximate = true;
        test->relative_error = exp2(g_ascii_strtod(parts[1], &rest));
        test->absolute_error = exp2(g_ascii_strtod(rest, NULL));
    }
    test->has_table = strstr(form, "%table") || strstr(form, "%canvas");
    /* 2048 threads hold every pair of edge values, and as many random ones. */
    test->threads = test->has_table ? 32 : test->is_approximate ? 256 : 2048;
    return test;
}

static void expand(const char *pattern, int group, GPtrArray *cases)
{
    const char *open = strchr(pattern, '(');

    if (!open) {
        g_ptr_array_add(cases, case_from_form(pattern));
        return;
    }
    const char *close = strchr(open, ')');
    g_autofree char *inside = g_strndup(open + 1, (size_t)(close - open - 1));
    g_auto(GStrv) choices = g_strsplit(inside, "|", 0);
    const char reference[] = {'\\', (char)('0' + group), '\0'};

    for (char **choice = choices; *choice; choice++) {
        g_autoptr(GString) chosen = g_string_new_len(pattern, open - pattern);
        g_string_append_printf(chosen, "%s%s", *choice, close + 1);
        g_string_replace(chosen, reference, *choice, 0);
        expand(chosen->str, group + 1, cases);
    }
}

GPtrArray *cases_load(const char *forms_path)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;

    if (!g_file_get_contents(forms_path, &text, NULL, &error))
        g_error("%s", error->message);

    GPtrArray *cases = g_ptr_array_new_with_free_func(case_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++)
        if (**line && **line != '#')
            expand(*line, 1, cases);
    for (uint32_t seed = 1; seed <= RANDOM_KERNELS; seed++)
        g_ptr_array_add(cases, random_kernel(seed));
    return cases;
}

size_t case_slots(const Case *test, const GPtrArray *values)
{
    return (size_t)MAX(values->len, 1) * test->threads + (test->has_table ? TABLE_SLOTS : 0);
}

static void declare(const GPtrArray *values, const char *prefix, GString *ptx)
{
    for (guint i = 0; i < values->len; i++) {
        const ValueType *type = values->pdata[i];
        if (type->kind == PREDICATE)
            g_string_append_printf(ptx, ".reg .pred %%%s%u;\n", prefix, i);
        else
            g_string_append_printf(ptx, ".reg .b%u %%%s%u;\n", type->bits, prefix, i);
    }
}

static void append_loads(const Case *test, GString *ptx)
{
    for (guint i = 0; i < test->inputs->len; i++) {
        const ValueType *type = test->inputs->pdata[i];
        guint at = i * test->threads * 8;
        if (type->kind == PREDICATE)
            g_string_append_printf(
                ptx, "ld.global.b32 %%word, [%%from+%u]; setp.ne.b32 %%in%u, %%word, 0;\n", at, i);
        else
            g_string_append_printf(ptx, "ld.global.b%u %%in%u, [%%from+%u];\n", type->bits, i, at);
    }
}

static void append_stores(const Case *test, GString *ptx)
{
    for (guint i = 0; i < test->outputs->len; i++) {
        const ValueType *type = test->outputs->pdata[i];
        guint at = i * test->threads * 8;
        if (type->kind == PREDICATE)
            g_string_append_printf(
                ptx, "selp.b32 %%word, 1, 0, %%out%u; st.global.b32 [%%to+%u], %%word;\n", i, at);
        else
            g_string_append_printf(ptx, "st.global.b%u [%%to+%u], %%out%u;\n", type->bits, at, i);
    }
}

void case_append_kernel(const Case *test, const char *kernel_name, GString *ptx)
{
    g_string_append_printf(ptx,
                           ".visible .entry %s(.param .u64 in, .param .u64 out, .param .u64 own)\n"
                           "{\n"
                           ".reg .b32 %%word, %%thread, %%block, %%index, %%shared;\n"
                           ".reg .b64 %%from, %%to, %%global, %%table, %%canvas;\n",
                           kernel_name);
    declare(test->inputs, "in", ptx);
    declare(test->outputs, "out", ptx);
    g_string_append_printf(
        ptx,
        ".shared .align 16 .b8 scratch[%d];\n"
        "mov.u32 %%thread, %%tid.x; mov.u32 %%block, %%ctaid.x;\n"
        "mad.lo.u32 %%index, %%block, %d, %%thread;\n"
        "mov.u32 %%shared, scratch; mad.lo.u32 %%shared, %%thread, 16, %%shared;\n"
        "ld.param.u64 %%from, [in]; ld.param.u64 %%to, [out];\n"
        "ld.param.u64 %%global, [own];\n"
        "add.u64 %%table, %%from, %u; add.u64 %%canvas, %%to, %u;\n"
        "mad.wide.u32 %%from, %%index, 8, %%from;\n"
        "mad.wide.u32 %%to, %%index, 8, %%to;\n"
        "mad.wide.u32 %%global, %%index, 16, %%global;\n",
        BLOCK_THREADS * 16, BLOCK_THREADS, test->inputs->len * test->threads * 8,
        test->outputs->len * test->threads * 8);
    append_loads(test, ptx);
    g_string_append(ptx, test->body->str);
    append_stores(test, ptx);
    g_string_append(ptx, "ret;\n}\n");
}

char *case_summarise(const Case *test, const uint64_t *out)
{
    size_t slots = case_slots(test, test->outputs);

    if (test->is_approximate) {
        const ValueType *type = test->outputs->pdata[0];
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        for (size_t i = 0; i < slots; i++)
            g_byte_array_append(bytes, (const guint8 *)&out[i], type->bits / 8);
        return g_base64_encode(bytes->data, bytes->len);
    }
    char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)out, slots * sizeof(*out));
    digest[DIGEST_DIGITS] = '\0';
    return digest;
}
