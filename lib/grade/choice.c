#include "grade/choice.h"

#include "grade/text.h"
#include "judge/answer.h"

#include <string.h>

enum { MOST_NAMED = 5 };

/* "X-2.cu", "x (2).cu" and "x (1)-2.cu" are version 2 of "x.cu", and so with "attempt-2". */
static char *first_name(const char *name, guint64 *version)
{
    g_autofree char *folded = text_folded(name);
    g_auto(GStrv) parts =
        text_match("^(.+?)(?:(?:-| ?\\()(\\d+)\\)?)+((?:\\.tar)?\\.\\w+)$", folded);
    if (!parts)
        parts = text_match("^(attempt)-(\\d+)()$", folded);
    *version = parts ? g_ascii_strtoull(parts[2], NULL, 10) : 0;
    return parts ? g_strconcat(parts[1], parts[3], NULL) : g_steal_pointer(&folded);
}

/* Whether the paths part at two versions of one file or archive, and the first is the later. */
static bool replaces(const Found *later, const Found *earlier)
{
    g_auto(GStrv) a = g_strsplit(later->path, "/", -1), b = g_strsplit(earlier->path, "/", -1);
    size_t i = 0;
    while (a[i] && b[i] && g_str_equal(a[i], b[i]))
        i++;
    if (!a[i] || !b[i])
        return false;
    guint64 version_a, version_b;
    g_autofree char *name_a = first_name(a[i], &version_a), *name_b = first_name(b[i], &version_b);
    return g_str_equal(name_a, name_b) && version_a > version_b;
}

static char *base_name(const Found *file)
{
    guint64 version;
    g_autofree char *name = g_path_get_basename(file->path);
    return first_name(name, &version);
}

static bool has_attempt(const Found *file, const Exercise *exercise)
{
    g_autofree char *use = g_strdup_printf("\\b%s\\s*\\(", exercise->entry);
    return file->source && !exercise_is_untouched(exercise, file->source) &&
           g_regex_match_simple(use, g_bytes_get_data(file->source, NULL), G_REGEX_RAW, 0);
}

/* The file is misnamed, but may be the answer: it is x.cu.txt, or it has the entry point. */
static bool resembles(const Found *file, const Exercise *exercise)
{
    g_autofree char *name = base_name(file), *prefix = g_strconcat(exercise->name, ".", NULL);
    return g_str_has_prefix(name, prefix) || has_attempt(file, exercise);
}

static char *list_paths(const GPtrArray *files)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(files->len, MOST_NAMED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", ((Found *)files->pdata[i])->path);
    return g_string_free(g_string_append(list, files->len > MOST_NAMED ? ", ..." : ""), false);
}

static Choice choose_among(const GPtrArray *candidates, const Exercise *exercise)
{
    g_autoptr(GPtrArray) replaced = g_ptr_array_new(), attempts = g_ptr_array_new();
    const Found *untouched = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        Found *file = candidates->pdata[i];
        bool is_replaced = false;
        for (guint j = 0; j < candidates->len; j++)
            is_replaced |= replaces(candidates->pdata[j], file);

        if (is_replaced)
            g_ptr_array_add(replaced, file);
        else if (!file->source)
            return (Choice){NULL, true,
                            g_strdup_printf("cannot read %s: %s", file->path, file->trouble)};
        else if (exercise_is_untouched(exercise, file->source))
            untouched = file;
        else
            g_ptr_array_add(attempts, file);
    }

    const Found *chosen = attempts->len ? attempts->pdata[0] : untouched;
    for (guint i = 1; i < attempts->len; i++) {
        if (g_bytes_equal(((Found *)attempts->pdata[i])->source, chosen->source))
            continue;
        g_autofree char *paths = list_paths(attempts);
        return (Choice){NULL, true, g_strdup_printf("ambiguous: these differ: %s", paths)};
    }
    g_autofree char *paths = list_paths(replaced);
    return (Choice){chosen, false,
                    replaced->len && chosen
                        ? g_strdup_printf("graded %s, as later than %s", chosen->path, paths)
                        : NULL};
}

static bool are_neighbours(const Found *a, const Found *b)
{
    g_autofree char *folder_a = g_path_get_dirname(a->path),
                    *folder_b = g_path_get_dirname(b->path);
    return g_str_equal(folder_a, folder_b);
}

/* Beside x.cu there may be an x_final.cu. */
static const Found *find_rival(const Found *chosen, const GPtrArray *others,
                               const Exercise *exercise)
{
    for (guint i = 0; i < others->len; i++) {
        const Found *file = others->pdata[i];
        g_autofree char *name = base_name(file);
        if (file->source && strstr(name, exercise->name) && are_neighbours(file, chosen) &&
            has_attempt(file, exercise) && !g_bytes_equal(file->source, chosen->source))
            return file;
    }
    return NULL;
}

static Choice weigh_rival(Choice choice, const GPtrArray *others, const Exercise *exercise)
{
    const Found *rival = choice.file ? find_rival(choice.file, others, exercise) : NULL;
    if (!rival)
        return choice;
    g_free(choice.note);
    if (exercise_is_untouched(exercise, choice.file->source))
        return (Choice){NULL, true,
                        g_strdup_printf("%s is untouched, but %s may be meant for it",
                                        choice.file->path, rival->path)};
    return (Choice){choice.file, false,
                    g_strdup_printf("graded %s, not %s", choice.file->path, rival->path)};
}

/* A student may hand in the whole course, where benchmarks and solutions have exercises' names. */
static bool is_part_of_course(const Found *file)
{
    return g_regex_match_simple("(^|/)(tests/bench/gpu|reference/\\d\\d-[^/]+)/", file->path,
                                G_REGEX_RAW, 0);
}

Choice choose_file(const GPtrArray *found, const Exercise *exercise)
{
    enum { MOST_CANDIDATES = 50 };
    g_autofree char *file_name = g_strconcat(exercise->name, ".cu", NULL);
    g_autofree char *wanted = text_folded(file_name);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new(), others = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++) {
        Found *file = found->pdata[i];
        if (is_part_of_course(file))
            continue;
        g_autofree char *name = base_name(file);
        g_ptr_array_add(file->is_container || g_str_equal(name, wanted) ? candidates : others,
                        file);
    }
    if (candidates->len > MOST_CANDIDATES)
        return (Choice){NULL, true, g_strdup_printf("ambiguous: %u candidates", candidates->len)};
    if (candidates->len > 0)
        return weigh_rival(choose_among(candidates, exercise), others, exercise);

    for (guint i = 0; i < others->len; i++) {
        const Found *file = others->pdata[i];
        if (resembles(file, exercise))
            return (Choice){NULL, true,
                            g_strdup_printf("there is no %s, but %s may be meant for it", file_name,
                                            file->path)};
    }
    return (Choice){0};
}
