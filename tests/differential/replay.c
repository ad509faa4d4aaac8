/* Runs every case on the simulator and compares it with the recording. Prints each case that
 * differs, and exits with 1 if any does.
 *
 *   replay [--no-checks] [--raw RAW] [--only TEXT] FORMS RECORDING */
#include "cases.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_DIFFERENCES = 4 };

static gboolean no_checks;
static char *raw_path, *only;

/* Maps each case's name to its summary, or in a raw file to its output slots. */
static GHashTable *read_results(const char *path, bool is_raw)
{
    GHashTable *results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t length;

    if (!g_file_get_contents(path, &text, &length, &error))
        g_error("%s", error->message);
    for (char *line = text, *end; (end = memchr(line, '\n', length - (size_t)(line - text)));) {
        *end++ = '\0';
        char *tab = strchr(line, '\t');
        size_t size = tab && is_raw ? g_ascii_strtoull(tab + 1, NULL, 10) : 0;
        if (tab)
            g_hash_table_insert(results, g_strndup(line, (size_t)(tab - line)),
                                is_raw ? g_memdup2(end, size) : g_strdup(tab + 1));
        line = end + size;
    }
    return results;
}

static bool agrees(const Case *test, uint64_t got_bits, uint64_t want_bits)
{
    if (got_bits == want_bits || !test->is_approximate)
        return got_bits == want_bits;

    const ValueType *type = test->outputs->pdata[0];
    for (uint32_t field = 0; field < type->fields; field++) {
        double got = value_as_double(type, got_bits, field);
        double want = value_as_double(type, want_bits, field);
        double bound = test->relative_error * fabs(want) + test->absolute_error;
        if (isnan(want) ? !isnan(got) : isinf(want) ? got != want : !(fabs(got - want) <= bound))
            return false;
    }
    return true;
}

static size_t show_differences(const Case *test, const uint64_t *in, const uint64_t *got,
                               const uint64_t *want)
{
    size_t count = 0;

    for (size_t slot = 0; slot < case_slots(test, test->outputs); slot++) {
        if (agrees(test, got[slot], want[slot]) || count++ >= SHOWN_DIFFERENCES)
            continue;
        size_t thread = slot % test->threads;
        printf("    thread %zu, output %zu: got %" PRIx64 ", not %" PRIx64 ", from", thread,
               slot / test->threads, got[slot], want[slot]);
        for (size_t i = 0; i < MIN(test->inputs->len, 4); i++)
            printf(" %" PRIx64, in[i * test->threads + thread]);
        printf("\n");
    }
    return count;
}

static uint64_t *decode_values(const Case *test, const char *summary)
{
    const ValueType *type = test->outputs->pdata[0];
    size_t length, size = type->bits / 8, slots = case_slots(test, test->outputs);
    g_autofree guchar *bytes = g_base64_decode(summary, &length);
    uint64_t *values = g_new0(uint64_t, slots);

    for (size_t i = 0; i < MIN(slots, length / size); i++)
        memcpy(&values[i], bytes + i * size, size);
    return values;
}

/* NULL if the case agrees with its recording. */
static char *replay(const Case *test, const char *recorded, const uint64_t *raw)
{
    g_autofree uint64_t *in = case_make_inputs(test);
    char *problem = NULL;
    g_autofree uint64_t *got = case_simulate(test, in, !no_checks, &problem);

    if (!got)
        return problem;
    g_autofree char *summary = case_summarise(test, got);
    if (g_str_equal(summary, recorded))
        return NULL;
    if (!test->is_approximate && !raw)
        return g_strdup("the digests differ");

    g_autofree uint64_t *values = test->is_approximate ? decode_values(test, recorded) : NULL;
    size_t count = show_differences(test, in, got, values ? values : raw);
    return count || !values ? g_strdup_printf("%zu results differ", count) : NULL;
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"no-checks", 0, 0, G_OPTION_ARG_NONE, &no_checks, "Do not track undefined values", NULL},
        {"raw", 0, 0, G_OPTION_ARG_FILENAME, &raw_path, "Show differences from these results", "F"},
        {"only", 0, 0, G_OPTION_ARG_STRING, &only, "Only cases whose name holds TEXT", "TEXT"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FORMS RECORDING");

    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 3) {
        g_autofree char *help = g_option_context_get_help(context, true, NULL);
        fputs(help, stderr);
        return 2;
    }

    g_autoptr(GPtrArray) cases = cases_load(argv[1]);
    g_autoptr(GHashTable) recording = read_results(argv[2], false);
    g_autoptr(GHashTable) raw = raw_path ? read_results(raw_path, true) : NULL;
    unsigned run = 0, failed = 0;
    for (guint i = 0; i < cases->len; i++) {
        const Case *test = cases->pdata[i];
        if (only && !strstr(test->name, only))
            continue;
        const char *recorded = g_hash_table_lookup(recording, test->name);
        g_autofree char *problem =
            recorded ? replay(test, recorded, raw ? g_hash_table_lookup(raw, test->name) : NULL)
                     : g_strdup("not recorded");
        if (problem)
            printf("%s: %s\n", test->name, problem);
        run++;
        failed += problem != NULL;
    }
    printf("%u of %u cases agree\n", run - failed, run);
    return failed > 0 || run == 0;
}
