#include "judge/notebook.h"

#include "judge/slips.h"
#include "judge/terms.h"

#include <jansson.h>
#include <string.h>

bool is_notebook_name(const char *name)
{
    return g_regex_match_simple("\\.ipynb$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void cell_free(void *data)
{
    Cell *cell = data;
    g_free(cell->name);
    g_free(cell->text);
    g_free(cell);
}

/* A string, or a list of its lines. */
static char *joined(const json_t *source)
{
    GString *text = g_string_new(json_string_value(source));
    for (size_t i = 0; i < json_array_size(source); i++)
        if (json_is_string(json_array_get(source, i)))
            g_string_append(text, json_string_value(json_array_get(source, i)));
    return g_string_free(text, false);
}

/* `%%writefile [-a] NAME`, and nvcc4jupyter's `%%cuda_group_save -n NAME` and `%%cuda --name NAME`.
 */
static char *file_written(const char *magic, bool *appends)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(magic, NULL, &words, NULL))
        return NULL;
    bool writes = g_str_equal(words[0], "%%writefile") || g_str_equal(words[0], "%%file");
    const char *name = NULL;
    for (char **word = words + 1; *word; word++) {
        if (writes && **word != '-')
            name = *word;
        else if (writes)
            *appends = true;
        else if (g_str_equal(*word, "-n") || g_str_equal(*word, "--name"))
            name = word[1];
    }
    return name && *name ? g_strdup(name) : NULL;
}

static void add_cell(GPtrArray *cells, GHashTable *by_name, const char *text, size_t number)
{
    const char *start = text + strspn(text, " \t\r\n");
    g_autofree char *first_line = g_strndup(start, strcspn(start, "\r\n"));
    bool appends = false, has_magic = g_str_has_prefix(start, "%%");
    g_autofree char *name = has_magic ? file_written(first_line, &appends) : NULL;
    if (!name && !g_str_has_prefix(start, "%%cu") && !g_str_has_prefix(start, "%%exercise") &&
        (has_magic || !strstr(text, "__global__")))
        return;

    Cell *cell = name ? g_hash_table_lookup(by_name, name) : NULL;
    if (!cell) {
        cell = g_new(Cell, 1);
        *cell = (Cell){name ? g_strdup(name) : g_strdup_printf("cell %zu", number), NULL};
        g_ptr_array_add(cells, cell);
        g_hash_table_insert(by_name, cell->name, cell);
    }
    g_autofree char *earlier = cell->text;
    cell->text = g_strconcat(appends && earlier ? earlier : "", text, "\n", NULL);
}

GPtrArray *notebook_cells(const char *text, GError **error)
{
    enum { MOST_CELLS = 2000 };
    json_error_t failure;
    json_t *notebook = json_loads(files_skip_bom(text), 0, &failure);
    const json_t *all = json_object_get(notebook, "cells");
    GPtrArray *cells = NULL;
    if (!json_is_array(all))
        setup_error(error, "it is not a notebook: %s", notebook ? "it has no cells" : failure.text);
    else if (json_array_size(all) > MOST_CELLS)
        setup_error(error, "it has more than %d cells", MOST_CELLS);
    else
        cells = g_ptr_array_new_with_free_func(cell_free);

    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; cells && i < json_array_size(all); i++) {
        const json_t *cell = json_array_get(all, i);
        g_autofree char *source = joined(json_object_get(cell, "source"));
        if (g_strcmp0(json_string_value(json_object_get(cell, "cell_type")), "code") == 0)
            add_cell(cells, by_name, source, i + 1);
    }
    json_decref(notebook);
    return cells;
}

bool defines_entry(const char *text, const Exercise *exercise)
{
    for (guint i = 0; i < exercise->parts->len; i++) {
        const Part *part = exercise->parts->pdata[i];
        if (!strstr(text, part->entry))
            continue;
        g_autofree char *code = without_space_and_comments(text);
        g_autofree char *entry = g_regex_escape_string(part->entry, -1);
        g_autofree char *pattern = g_strdup_printf(
            "(?:void|int|float|double|bool|long|unsigned|_t|[*&>])%s\\([^;{}]{0,2000}\\)\\{",
            entry);
        if (g_regex_match_simple(pattern, code, G_REGEX_RAW, 0))
            return true;
    }
    return false;
}
