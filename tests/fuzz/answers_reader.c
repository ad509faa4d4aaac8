/* Feeds any bytes to what reads answers, notebooks, outputs, commands and an exercise's terms. The
 * first byte chooses which; a ~ parts one text from another. */
#include "judge/answer.h"
#include "judge/notebook.h"
#include "judge/output.h"
#include "judge/program_run.h"
#include "judge/slips.h"
#include "judge/terms.h"

#include <string.h>

static Exercise *exercise_with(const char *terms)
{
    Exercise *exercise = g_new(Exercise, 1);
    *exercise = (Exercise){.name = "x",
                           .root = "/nowhere",
                           .folder = "/nowhere",
                           .reference = "/nowhere",
                           .suite = "/nowhere/x.c",
                           .file = g_strdup("/nowhere/x.cu"),
                           .entry = g_strdup("x"),
                           .pristine = g_strdup("/nowhere/stub.cu"),
                           .solution = g_strdup("/nowhere/solution.cu"),
                           .sources = g_new0(char *, 1)};
    g_autoptr(GKeyFile) ini = g_key_file_new();
    g_autoptr(GError) error = NULL;
    if (g_key_file_load_from_data(ini, terms, (gsize)-1, G_KEY_FILE_NONE, NULL))
        g_assert(terms_read(exercise, ini, &error) == !error);
    return exercise;
}

static void exercise_free(Exercise *exercise)
{
    terms_free(exercise);
    void *owned[] = {exercise->file,     exercise->entry,   exercise->pristine,
                     exercise->solution, exercise->sources, exercise};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* Every header exists, and holds the same text. */
static char *find_any(G_GNUC_UNUSED const char *from, const char *name, G_GNUC_UNUSED Wanted how,
                      char **path, void *text)
{
    *path = g_strdup(name);
    return g_strdup(text);
}

static void read_source(char *text)
{
    Exercise *exercise = exercise_with("[exercise]\n");
    g_autoptr(GBytes) answer = answer_gather(exercise, "x.cu", text, find_any, text);
    g_auto(GStrv) files = answer_unpack(answer, "x.cu");
    for (char **file = files; *file; file += 2)
        g_assert(*file[0] && !strchr(file[0], '/') && count_lines(file[1]) == count_lines(text));
    g_ptr_array_unref(answer_units(exercise, answer));
    defines_entry(text, exercise);
    exercise_free(exercise);
}

static void read_outputs(const uint8_t *data, size_t size, bool in_any_order)
{
    const uint8_t *mark = size ? memchr(data, '~', size) : NULL;
    size_t length = mark ? (size_t)(mark - data) : size;
    g_autoptr(GBytes) a = g_bytes_new(data, length),
                      b = g_bytes_new(data + length + !!mark, size - length - !!mark);
    OutputRules rules = {.tolerance = 1e-4, .in_any_order = in_any_order};
    g_autoptr(GBytes) expected = output_expectation(a, b, b, &rules);
    g_free(output_difference(a, b, &rules));
    /* The solution must pass what was recorded of it. */
    g_assert(in_any_order || !output_difference(expected, a, &rules));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autofree char *text = g_strndup((const char *)data + 1, size - 1);
    g_autoptr(GError) error = NULL;
    if (*data == 's') {
        read_source(text);
    } else if (*data == 'n') {
        g_autoptr(GPtrArray) cells = notebook_cells(text, &error);
        g_assert(!cells != !error);
    } else if (*data == 'c') {
        g_auto(ProgramCase) parsed = {0};
        g_assert(program_case_parse(&parsed, text, &error) == !error);
    } else if (*data == 't') {
        exercise_free(exercise_with(text));
    } else {
        read_outputs(data + 1, size - 1, *data == 'a');
    }
    return 0;
}
