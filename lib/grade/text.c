#include "grade/text.h"

#include "base/files.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

char *text_plain(const char *text)
{
    g_autofree char *printable = text_printable(text);
    return text_replace(printable, "\\xef\\xbf[\\xbe\\xbf]", "?");
}

char *text_line(const char *text)
{
    if (!text_matches("[^ -~]", text))
        return g_strdup(text);
    g_autofree char *plain = text_plain(text);
    return g_utf8_normalize(g_strdelimit(plain, "\n\t", ' '), -1, G_NORMALIZE_NFC);
}

char *text_folded(const char *text)
{
    g_autofree char *line = text_line(text);
    return g_utf8_casefold(g_strstrip(line), -1);
}

/* A class's sheet asks the same few questions of thousands of cells. */
static const GRegex *compiled(const char *pattern)
{
    static GHashTable *regexes;
    if (!regexes)
        regexes = g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(regexes, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
        g_hash_table_insert(regexes, g_strdup(pattern), regex);
    }
    return regex;
}

GStrv text_match(const char *pattern, const char *text)
{
    const GRegex *regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    int count = g_regex_get_capture_count(regex) + 1;
    GStrv groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        groups[i] =
            i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
    return groups;
}

bool text_matches(const char *pattern, const char *text)
{
    return g_regex_match(compiled(pattern), text, 0, NULL);
}

bool text_check_utf8(const char *bytes, size_t size, GError **error)
{
    const char *end;
    if (g_utf8_validate_len(bytes, size, &end))
        return true;
    unsigned line = 1;
    for (const char *at = bytes; at < end; at++)
        line += *at == '\n';
    return setup_error(error, "line %u is not UTF-8 text; save the file as UTF-8", line);
}

bool text_to_number(const char *text, double *number)
{
    g_autofree char *plain = text_matches("^\\s*\\d{1,3}(,\\d{3})+\\.\\d+\\s*$", text)
                                 ? text_replace(text, ",", "")
                                 : g_strdup(text);
    if (!text_matches("^\\s*(\\d+([.,]\\d+)?|\\.\\d+)(e[-+]?\\d+)?\\s*$", plain))
        return false;
    *number = g_ascii_strtod(g_strdelimit(plain, ",", '.'), NULL);
    return isfinite(*number);
}

void print_markup(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    fputs(markup, out);
}

char *text_csv(const char *field, char separator)
{
    if (!strpbrk(field, "\"\r\n") && !strchr(field, separator))
        return g_strdup(field);
    g_auto(GStrv) pieces = g_strsplit(field, "\"", -1);
    g_autofree char *doubled = g_strjoinv("\"\"", pieces);
    return g_strdup_printf("\"%s\"", doubled);
}

static bool is_like_formula(const char *text)
{
    return *text && strchr("=+-@", *text);
}

char *text_guarded(const char *text)
{
    return g_strconcat(is_like_formula(text) ? "'" : "", text, NULL);
}

const char *text_without_guard(const char *text)
{
    return text + (*text == '\'' && is_like_formula(text + 1));
}

bool write_bytes_in(const char *folder, const char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return files_write(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), error);
}
