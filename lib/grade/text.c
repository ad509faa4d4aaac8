#include "grade/text.h"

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
    g_autofree char *plain = text_plain(text);
    return g_utf8_normalize(g_strdelimit(plain, "\n\t", ' '), -1, G_NORMALIZE_NFC);
}

char *text_folded(const char *text)
{
    g_autofree char *line = text_line(text);
    return g_utf8_casefold(g_strstrip(line), -1);
}

GStrv text_match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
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

bool text_to_number(const char *text, double *number)
{
    g_auto(GStrv) parts = text_match("^\\s*(\\d+(?:[.,]\\d+)?|\\.\\d+)\\s*$", text);
    if (parts)
        *number = g_ascii_strtod(g_strdelimit(parts[1], ",", '.'), NULL);
    return parts && isfinite(*number);
}

void print_markup(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    fputs(markup, out);
}

void print_csv(FILE *out, const char *field, char separator)
{
    if (!strpbrk(field, "\"\r\n") && !strchr(field, separator)) {
        fputs(field, out);
        return;
    }
    g_auto(GStrv) pieces = g_strsplit(field, "\"", -1);
    g_autofree char *doubled = g_strjoinv("\"\"", pieces);
    fprintf(out, "\"%s\"", doubled);
}
