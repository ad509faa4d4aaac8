/* Reads reports like this one:
 *     ptxas info    : Compiling entry function '_Z1kPf' for 'sm_80'
 *     ptxas info    : Function properties for _Z1kPf
 *         16 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads
 *     ptxas info    : Used 32 registers, used 1 barriers, 360 bytes cmem[0] */
#include "ptx/ptxas.h"

#include <stdbool.h>
#include <string.h>

static const char *after(const char *line, const char *phrase)
{
    const char *found = strstr(line, phrase);
    return found ? found + strlen(phrase) : NULL;
}

static uint32_t number_before(const char *line, const char *phrase)
{
    const char *digits = strstr(line, phrase);
    if (!digits)
        return 0;
    while (digits > line && g_ascii_isdigit(digits[-1]))
        digits--;
    return (uint32_t)g_ascii_strtoull(digits, NULL, 10);
}

static bool is_info(const char *line)
{
    return g_str_has_prefix(line, "ptxas info") || g_str_has_prefix(line, "nvlink info");
}

static bool is_stack_report(const char *line)
{
    return line[0] == ' ' && strstr(line, " bytes stack frame, ");
}

/* NULL if the function was reported before. */
static PtxasUsage *add_function(GHashTable *usages, const char *name, uint32_t target)
{
    if (g_hash_table_contains(usages, name))
        return NULL;
    PtxasUsage *usage = g_new0(PtxasUsage, 1);
    usage->target = target;
    g_hash_table_insert(usages, g_strdup(name), usage);
    return usage;
}

GHashTable *ptxas_read_usage(const char *log)
{
    GHashTable *usages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    PtxasUsage *usage = NULL;
    uint32_t target = 0;
    for (char **next = lines; *next; next++) {
        const char *line = g_strchomp(*next);
        const char *rest = NULL;
        if (usage && is_stack_report(line)) {
            usage->stack_bytes = number_before(line, " bytes stack frame");
            usage->spill_store_bytes = number_before(line, " bytes spill stores");
            usage->spill_load_bytes = number_before(line, " bytes spill loads");
        } else if (!g_str_has_prefix(line, "ptxas info")) {
            continue;
        } else if ((rest = after(line, "' for 'sm_"))) {
            target = (uint32_t)g_ascii_strtoull(rest, NULL, 10);
        } else if ((rest = after(line, ": Function properties for "))) {
            usage = add_function(usages, rest, target);
        } else if (usage && strstr(line, ": Used ")) {
            usage->registers = number_before(line, " registers");
        }
    }
    return usages;
}

char *ptxas_without_usage(const char *log)
{
    GString *kept = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!is_info(*line) && !is_stack_report(*line))
            g_string_append_printf(kept, "%s%s", *line, line[1] ? "\n" : "");
    return g_string_free(kept, false);
}
