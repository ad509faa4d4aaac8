#include "grade/ini.h"

#include "base/files.h"
#include "base/text.h"
#include "grade/text.h"

#define QUOTED(end) "^(?:\"(.*?)\"|'(.*?)'|“(.*?)”)" end

static char *unquoted(const char *pattern, const char *text)
{
    g_auto(GStrv) parts = text_match(pattern, text);
    return parts ? g_strconcat(parts[1], parts[2], parts[3], NULL) : NULL;
}

static char *tidy_value(const char *key, const char *value)
{
    /* Every character of a secret counts. */
    if (g_str_equal(key, "seed"))
        return g_strdup(value);
    char *inside = unquoted(QUOTED("(?:\\s+[#;].*)?$"), value);
    if (inside)
        return inside;
    /* "Lab #2" has no comment, and in "a ; b" the semicolon may part a list. */
    return text_replace(value,
                        g_str_equal(key, "exercises") ? "(^|\\s+)(#|;\\s*[^\\s_;]+ +[^_;]*$).*"
                        : g_str_equal(key, "title")   ? "(^|\\s+)(#(?!\\d)|;).*"
                                                      : "(^|\\s+)[#;].*",
                        "");
}

typedef struct {
    GString *tidy;
    char *group;
    GHashTable *values; /* by group and key */
} Reader;

static bool read_setting(Reader *reader, const char *name, const char *text, GError **error)
{
    g_autofree char *inside = unquoted(QUOTED("$"), name);
    g_autofree char *key = g_ascii_strdown(inside ? inside : name, -1);
    g_autofree char *value = tidy_value(key, text);
    if (!reader->group)
        return setup_error(error, "'%s' must stand under a heading, such as [course]", name);
    char *place = g_strconcat(reader->group, "\n", key, NULL);
    const char *earlier = g_hash_table_lookup(reader->values, place);
    bool differs = earlier && !g_str_equal(earlier, value);
    g_hash_table_insert(reader->values, place, g_strdup(value));
    g_string_append_printf(reader->tidy, "%s=%s\n", key, value);
    return !differs || setup_error(error, "'%s' is set twice under [%s]", name, reader->group);
}

static bool read_line(Reader *reader, const char *line, GError **error)
{
    if (!*line || *line == '#' || *line == ';')
        return true;
    g_auto(GStrv) heading = text_match("^\\[ *([^][]+?) *\\]\\s*(?:[#;].*)?$", line);
    if (heading) {
        g_free(reader->group);
        reader->group = g_ascii_strdown(heading[1], -1);
        g_string_append_printf(reader->tidy, "[%s]\n", reader->group);
        return true;
    }
    g_auto(GStrv) setting = text_match("^([^][=]+?)[ \\t]*=[ \\t]*(.*)$", line);
    return setting ? read_setting(reader, setting[1], setting[2], error)
                   : setup_error(error, "expected [HEADING] or KEY = VALUE, not '%s'", line);
}

GKeyFile *ini_parse(const char *text, GError **error)
{
    g_autofree char *spaced = text_replace(files_skip_bom(text), "\\xc2\\xa0", " ");
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", spaced, G_REGEX_RAW, 0);
    g_autoptr(GString) tidy = g_string_new(NULL);
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reader reader = {.tidy = tidy, .values = values};
    size_t i = 0;
    while (lines[i] && read_line(&reader, g_strstrip(lines[i]), error))
        i++;
    g_free(reader.group);
    if (lines[i]) {
        g_prefix_error(error, "line %zu: ", i + 1);
        return NULL;
    }
    if (g_hash_table_size(values) == 0) {
        setup_error(error, "it is empty: it sets nothing");
        return NULL;
    }
    g_autoptr(GKeyFile) file = g_key_file_new();
    return g_key_file_load_from_data(file, tidy->str, tidy->len, G_KEY_FILE_NONE, error)
               ? g_steal_pointer(&file)
               : NULL;
}
