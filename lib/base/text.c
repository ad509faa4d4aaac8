#include "base/text.h"

void text_wrap(GString *out, const char *lead, int indent, const char *words)
{
    g_auto(GStrv) parts = g_strsplit(words, " ", -1);
    glong column = g_utf8_strlen(lead, -1);
    g_string_append(out, lead);
    for (char **word = parts; *word; word++) {
        glong width = g_utf8_strlen(*word, -1);
        if (word != parts && width && column + 1 + width > TEXT_WIDTH) {
            g_string_append_printf(out, "\n%*s", indent, "");
            column = indent;
        } else if (word != parts) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += width;
    }
    g_string_append_c(out, '\n');
}

char *text_replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *without_returns = text_replace(valid, "\\r", "");
    return text_replace(without_returns, "[\\x01-\\x08\\x0b-\\x1f\\x7f]|\\xc2[\\x80-\\x9f]", "?");
}

char *text_figure(double value)
{
    return g_strdup_printf(value >= 1000 ? "%.0f" : "%.4g", value);
}
