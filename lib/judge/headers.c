/* A record has a line for each fact, which begins with a letter that says what it is. */
#include "judge/headers.h"

#include "base/process.h"
#include "judge/places.h"

#include <string.h>

enum {
    OWN_HEADER = 'H',
    SEARCHED_FOLDER = 'F',
    NAME = 'N', /* a part of the path of any header, the toolkit's and the system's too */
    DEEPEST_INCLUDE = 4,
};

/* ---- Recording ---- */

typedef struct {
    GHashTable *lines;
    const char *scratch, *base;
} Recording;

static bool is_library_header(const char *path)
{
    for (const char *const *dir = places()->library_dirs; *dir; dir++)
        if (g_str_has_prefix(path, *dir))
            return true;
    return false;
}

/* The next name in a make rule, without its escapes. */
static char *next_name(const char **cursor)
{
    const char *at = *cursor;
    while (g_ascii_isspace(*at) || g_str_has_prefix(at, "\\\n"))
        at++;
    GString *name = g_string_new(NULL);
    for (; *at && !g_ascii_isspace(*at); at++) {
        if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$'))
            at++;
        g_string_append_c(name, *at);
    }
    *cursor = at;
    return g_string_free(name, name->len == 0);
}

static void add_line(Recording *recording, char letter, const char *text)
{
    g_hash_table_add(recording->lines, g_strdup_printf("%c%s", letter, text));
}

/* NULL if it is nothing of the user's. */
static char *own_path(const Recording *recording, const char *name)
{
    if (is_library_header(name) || (!recording->base && !g_path_is_absolute(name)))
        return NULL;
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(recording->base, name, NULL);
    return g_str_has_prefix(path, recording->scratch) ? NULL : g_steal_pointer(&path);
}

static void add_rule(Recording *recording, const char *rule)
{
    for (char *name; (name = next_name(&rule)); g_free(name)) {
        if (g_str_has_suffix(name, ":") || g_str_has_prefix(name, recording->scratch))
            continue;
        g_autofree char *path = own_path(recording, name);
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_autofree char *folder = g_path_get_dirname(path);
            add_line(recording, OWN_HEADER, path);
            add_line(recording, SEARCHED_FOLDER, folder);
        }
        g_auto(GStrv) parts = g_strsplit(name, "/", -1);
        for (char **part = parts; *part; part++)
            add_line(recording, NAME, *part);
    }
}

static void add_folders(Recording *recording, const char *list)
{
    g_auto(GStrv) names = g_strsplit_set(list ? list : "", ",:", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = own_path(recording, *name);
        if (path)
            add_line(recording, SEARCHED_FOLDER, path);
    }
}

static void add_searched_folders(Recording *recording, const char *const *command)
{
    g_autoptr(GRegex) option =
        g_regex_new("(?:^|[,=])(?:-I|-isystem|-iquote|--include-path|--system-include)=?(.*)",
                    G_REGEX_RAW, 0, NULL);
    for (; command && *command; command++) {
        g_auto(GStrv) parts = g_regex_split(option, *command, 0);
        if (parts[0] && parts[1])
            add_folders(recording, *parts[1] ? parts[1] : command[1]);
    }
    add_folders(recording, g_getenv("CPATH"));
    add_folders(recording, g_getenv("CPLUS_INCLUDE_PATH"));
}

char *headers_record(const char *scratch, const char *base, const char *const *command)
{
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Recording recording = {lines, scratch, base};
    g_autoptr(GPtrArray) names = files_list(scratch);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *rule = g_str_has_suffix(name, ".d") ? files_read_in(scratch, name) : NULL;
        if (rule)
            add_rule(&recording, rule);
    }
    add_searched_folders(&recording, command);

    guint count;
    g_autofree char **sorted = (char **)g_hash_table_get_keys_as_array(lines, &count);
    qsort(sorted, count, sizeof *sorted, words_compare);
    return g_strjoinv("\n", sorted);
}

/* ---- Checking ---- */

/* Only a file whose path is made of the same names as a header's can be taken for it. */
static void checksum_namesakes(GChecksum *sum, const char *folder, GHashTable *names, int depth)
{
    g_autoptr(GPtrArray) entries = files_list(folder);
    for (guint i = 0; i < entries->len; i++) {
        if (!g_hash_table_contains(names, entries->pdata[i]))
            continue;
        g_autofree char *path = g_build_filename(folder, entries->pdata[i], NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            checksum_text(sum, path);
        else if (depth < DEEPEST_INCLUDE)
            checksum_namesakes(sum, path, names, depth + 1);
    }
}

char *headers_version(const char *record)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(GStrv) lines = g_strsplit(record, "\n", -1);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; *line; line++)
        if (**line == NAME)
            g_hash_table_add(names, *line + 1);
    checksum_text(sum, record);
    for (char **line = lines; *line; line++) {
        if (**line == OWN_HEADER)
            checksum_file(sum, *line + 1);
        else if (**line == SEARCHED_FOLDER)
            checksum_namesakes(sum, *line + 1, names, 1);
    }
    return g_strndup(g_checksum_get_string(sum), 16);
}
