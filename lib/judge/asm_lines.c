#include "judge/asm_lines.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

/* The name that a `.file NUMBER "NAME"` directive gives, or NULL. */
static char *file_numbered(char **lines, unsigned long number)
{
    for (; *lines; lines++) {
        char *rest = *lines;
        if (g_str_has_prefix(rest, ".file") &&
            strtoul(rest + strlen(".file"), &rest, 10) == number && (rest = strchr(rest, '"'))) {
            g_autofree char *escaped = g_strndup(rest + 1, strcspn(rest + 1, "\""));
            return g_strcompress(escaped);
        }
    }
    return NULL;
}

/* "FILE(LINE)", as nvcc writes it, from the last `.loc FILE LINE` before a line; or NULL. */
static char *source_of(char **lines, size_t index)
{
    while (index-- > 0) {
        char *rest = lines[index];
        if (!g_str_has_prefix(rest, ".loc\t") && !g_str_has_prefix(rest, ".loc "))
            continue;
        g_autofree char *file = file_numbered(lines, strtoul(rest + strlen(".loc"), &rest, 10));
        return file ? g_strdup_printf("%s(%lu)", file, strtoul(rest, NULL, 10)) : NULL;
    }
    return NULL;
}

static gboolean move_report(const GMatchInfo *match, GString *out, void *folder)
{
    enum { WHOLE, PTX_FILE, PTX_LINE, MESSAGE };
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_autofree char *ptx = files_read_in(folder, parts[PTX_FILE]);
    g_auto(GStrv) lines = g_strsplit(ptx ? ptx : "", "\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    size_t index = strtoul(parts[PTX_LINE], NULL, 10) - 1;
    bool is_there = index < g_strv_length(lines);
    /* A missing semicolon is noticed only at whatever comes next. */
    while (is_there && index &&
           g_regex_match_simple("^(\\.loc\\s|//|$)", lines[index], G_REGEX_RAW, 0))
        index--;
    g_autofree char *source = is_there ? source_of(lines, index) : NULL;
    if (source)
        g_string_append_printf(out, "%s: error: ptxas: %s\n   PTX: %s", source, parts[MESSAGE],
                               lines[index]);
    else
        g_string_append(out, parts[WHOLE]);
    return false;
}

char *with_asm_lines(const char *output, const char *folder)
{
    g_autoptr(GRegex) report =
        g_regex_new("^ptxas (?:.*/)?(.*\\.ptx), line (\\d+); (?:error|fatal) *: (.*)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(report, output, -1, 0, 0, move_report, (void *)folder, NULL);
}
