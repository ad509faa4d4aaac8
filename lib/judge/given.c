#include "judge/given.h"

#include "base/process.h"
#include "judge/slips.h"

#include <string.h>

static bool has_suffix_among(const char *name, const char *const *suffixes)
{
    const char *dot = strrchr(name, '.');
    g_autofree char *suffix = g_ascii_strdown(dot ? dot + 1 : "", -1);
    return g_strv_contains(suffixes, suffix);
}

bool is_header_name(const char *name)
{
    return has_suffix_among(name, WORDS("h", "hh", "hpp", "hxx", "cuh", "inc", "inl", "ipp", "tpp",
                                        "tcc", "def", "cu_inl"));
}

bool is_unit_name(const char *name)
{
    return has_suffix_among(name, WORDS("cu", "c", "cc", "cpp", "cxx"));
}

bool is_source_name(const char *name)
{
    return is_header_name(name) || is_unit_name(name);
}

const GRegex *include_regex(void)
{
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new(
            "^(?:\\xEF\\xBB\\xBF)?[ \\t]*+#[ \\t]*+include[ \\t]*+([\"<])([^\">\\n]++)[\">]",
            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return regex;
}

void add_included_names(GHashTable *names, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include_regex(), text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 2);
        g_hash_table_add(names, g_path_get_basename(name));
    }
}

static void add_included_by(GHashTable *names, const char *folder, const char *path)
{
    g_autofree char *text = files_read_in(folder, path);
    add_included_names(names, text);
}

static bool is_named(GHashTable *names, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_hash_table_contains(names, name);
}

/* Adds what the named files include, and so on. */
static void follow(GHashTable *names, const char *folder, const GPtrArray *paths)
{
    for (guint known = 0; known != g_hash_table_size(names);) {
        known = g_hash_table_size(names);
        for (guint i = 0; i < paths->len; i++)
            if (is_named(names, paths->pdata[i]))
                add_included_by(names, folder, paths->pdata[i]);
    }
}

bool given_is_listed(const Exercise *exercise, const char *path)
{
    for (char **word = exercise->given; *word; word++) {
        g_autofree char *below = g_build_filename(*word, "*", NULL);
        if (g_pattern_match_simple(*word, path) || g_pattern_match_simple(below, path))
            return true;
    }
    return false;
}

bool given_is_in_lesson(const Exercise *exercise, const char *path)
{
    g_autofree char *lesson = files_read_in(exercise->folder, "README.md");
    g_autofree char *name = g_path_get_basename(path), *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.-])%s(?![\\w-]|\\.\\w)", escaped);
    return lesson && g_regex_match_simple(pattern, lesson, G_REGEX_RAW, 0);
}

static bool is_asked_for(const Exercise *exercise, const char *path)
{
    return g_strv_contains((const char *const *)exercise->sources, path) ||
           g_strcmp0(exercise->module, path) == 0 ||
           (is_source_name(path) && given_is_listed(exercise, path)) ||
           (is_header_name(path) && given_is_in_lesson(exercise, path));
}

static GHashTable *needed_names(const Exercise *exercise, const GPtrArray *paths)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *stubs = g_path_get_dirname(exercise->pristine);
    add_included_by(names, "/", exercise->pristine);
    add_included_by(names, "/", exercise->suite);
    add_included_by(names, exercise->reference, "oracle.c");
    for (char **file = exercise->files + 1; *file; file++)
        add_included_by(names, stubs, *file);
    for (guint i = 0; i < paths->len; i++)
        if (is_asked_for(exercise, paths->pdata[i]))
            g_hash_table_add(names, g_path_get_basename(paths->pdata[i]));
    follow(names, exercise->given_folder, paths);
    return names;
}

static GHashTable *solutions_names(const Exercise *exercise, const GPtrArray *paths)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) answers = files_list_tree(exercise->reference);
    for (guint i = 0; i < answers->len; i++)
        if (is_source_name(answers->pdata[i]) && !g_str_has_prefix(answers->pdata[i], "given/"))
            add_included_by(names, exercise->reference, answers->pdata[i]);
    follow(names, exercise->given_folder, paths);
    return names;
}

GPtrArray *given_sources(const Exercise *exercise)
{
    g_autoptr(GPtrArray) paths = files_list_tree(exercise->given_folder);
    for (guint i = paths->len; i-- > 0;)
        if (g_strv_contains((const char *const *)exercise->files, paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);

    g_autoptr(GHashTable) needed = needed_names(exercise, paths), secret = NULL;
    GPtrArray *given = words_new(NULL, NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        bool is_given = is_named(needed, path);
        if (!is_given && is_header_name(path)) {
            secret = secret ? secret : solutions_names(exercise, paths);
            is_given = !is_named(secret, path);
        }
        if (is_given)
            words_append(given, WORDS(path));
    }
    return given;
}

char *given_edited_in(const Exercise *exercise, const char *folder)
{
    g_autoptr(GPtrArray) given = given_sources(exercise);
    for (guint i = 0; i < given->len; i++) {
        g_autofree char *ours = files_read_in(exercise->given_folder, given->pdata[i]);
        g_autofree char *theirs = files_read_in(folder, given->pdata[i]);
        if (ours && theirs && !have_same_code(ours, theirs))
            return g_strdup(given->pdata[i]);
    }
    return NULL;
}
