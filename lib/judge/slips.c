#include "judge/slips.h"

#include "base/files.h"

#include <string.h>

static size_t comment_length(const char *at)
{
    if (g_str_has_prefix(at, "//"))
        return strcspn(at, "\n");
    if (!g_str_has_prefix(at, "/*"))
        return 0;
    const char *end = strstr(at + 2, "*/");
    return end ? (size_t)(end + 2 - at) : strlen(at);
}

/* R"name(...)name", from its quote. */
static size_t raw_string_length(const char *at)
{
    enum { LONGEST_NAME = 16 };
    size_t name = strcspn(at + 1, "(\"\n");
    if (name > LONGEST_NAME || at[1 + name] != '(')
        return 0;
    g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)name, at + 1);
    const char *end = strstr(at, closing);
    return end ? (size_t)(end - at) + strlen(closing) : strlen(at);
}

/* Of a string or a character. */
static size_t literal_length(const char *at, const char *start)
{
    char before = at > start ? at[-1] : '\0';
    if (*at != '"' && (*at != '\'' || g_ascii_isdigit(before)))
        return 0;
    size_t length = *at == '"' && before == 'R' ? raw_string_length(at) : 0;
    if (length)
        return length;
    for (length = 1; at[length] && at[length] != '\n' && at[length] != *at; length++)
        length += at[length] == '\\' && at[length + 1];
    return length + (at[length] == *at);
}

/* What was typed, where this character came out; NULL if it stands for itself. */
static const char *typed_for(gunichar character)
{
    switch (character) {
    case 0x200B: /* spaces of no width, and a byte order mark */
    case 0x200C:
    case 0x200D:
    case 0x2060:
    case 0xFEFF:
    case 0xAD: /* a soft hyphen */
        return "";
    case 0x201C:
    case 0x201D:
        return "\"";
    case 0x2018:
    case 0x2019:
        return "'";
    case 0x2013:
    case 0x2212:
        return "-";
    default:
        return g_unichar_type(character) == G_UNICODE_SPACE_SEPARATOR ? " " : NULL;
    }
}

/* Appends the character's plain form, and returns its length. */
static size_t mend_character(GString *text, const char *at)
{
    gunichar character = g_utf8_get_char_validated(at, -1);
    bool is_utf8 = character < (gunichar)-2;
    size_t length = is_utf8 ? (size_t)(g_utf8_next_char(at) - at) : 1;
    const char *typed = typed_for(is_utf8 ? character : (guchar)*at); /* else it is Latin-1 */
    g_string_append_len(text, typed ? typed : at, typed ? -1 : (gssize)length);
    return length;
}

/* No line of C++ is a cell's magic or a fence of Markdown, and the first is no shell command. */
static size_t foreign_line_length(const char *line, bool is_first)
{
    const char *word = line + strspn(line, " \t");
    bool is_foreign = g_str_has_prefix(word, "%%") || g_str_has_prefix(word, "```") ||
                      (is_first && (*word == '%' || *word == '!'));
    return is_foreign ? strcspn(line, "\n") : 0;
}

char *without_slips(const char *source)
{
    GString *text = g_string_new(NULL);
    bool has_code = false;
    source = files_skip_bom(source);
    for (const char *at = source; *at;) {
        size_t length = at == source || at[-1] == '\n' ? foreign_line_length(at, !has_code) : 0;
        if (length) {
            at += length;
        } else if ((length = comment_length(at)) || (length = literal_length(at, source))) {
            g_string_append_len(text, at, (gssize)length);
            at += length;
        } else {
            has_code |= g_ascii_isgraph(*at);
            at += mend_character(text, at);
        }
    }
    return g_string_free(text, false);
}

char *without_space_and_comments(const char *source)
{
    g_autofree char *text = without_slips(source);
    GString *code = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t comment = comment_length(at), length = MAX(literal_length(at, text), 1);
        for (size_t i = 0; i < length && !comment && !g_ascii_isspace(*at); i++)
            if (at[i] != '\r')
                g_string_append_c(code, at[i]);
        at += comment ? comment : length;
    }
    return g_string_free(code, false);
}

bool have_same_code(const char *a, const char *b)
{
    g_autofree char *first = without_space_and_comments(a), *second = without_space_and_comments(b);
    return g_str_equal(first, second);
}
