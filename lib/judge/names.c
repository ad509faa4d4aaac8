/* Turns what a user typed into exercises. */
#include "base/process.h"
#include "judge/course.h"

#include <string.h>

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, columns = strlen(b) + 1;
    g_autofree size_t *cost = g_new(size_t, rows * columns);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            size_t *here = &cost[i * columns + j];
            if (!i || !j) {
                *here = i + j;
                continue;
            }
            size_t *above = here - columns;
            *here = MIN(*above, here[-1]) + 1;
            *here = MIN(*here, above[-1] + (g_ascii_tolower(a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                *here = MIN(*here, (above - columns)[-2] + 1);
        }
    }
    return cost[rows * columns - 1];
}

const char *nearest_word(const char *word, const char *const *candidates)
{
    const char *nearest = NULL, *containing = NULL;
    size_t least = strlen(word) / 3 + 2;
    for (; *candidates; candidates++) {
        size_t distance = edit_distance(word, *candidates);
        if (distance < least) {
            least = distance;
            nearest = *candidates;
        }
        if (!containing && strlen(word) > 2 && strstr(*candidates, word))
            containing = *candidates;
    }
    return nearest ? nearest : containing;
}

/* The last part of a path, without .cu; a file beside the lesson stands for its folder. */
static char *name_in(const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, NULL);
    bool is_beside = g_str_has_suffix(path, ".md");
    g_autofree char *folder = g_path_get_dirname(path);
    char *name = g_path_get_basename(is_beside ? folder : path);
    if (g_str_has_suffix(name, ".cu"))
        name[strlen(name) - 3] = '\0';
    return name;
}

static bool is_in_chapter(const Exercise *exercise, const char *name)
{
    const char *chapter = exercise->chapter, *dash = chapter + strspn(chapter, "0123456789");
    if (g_str_equal(chapter, name) || (*dash == '-' && g_str_equal(dash + 1, name)))
        return true;
    guint64 number;
    return dash != chapter && g_ascii_string_to_unsigned(name, 10, 0, G_MAXINT, &number, NULL) &&
           number == g_ascii_strtoull(chapter, NULL, 10);
}

static const Exercise *find_exactly(const Course *course, const char *name)
{
    for (guint i = 0; i < course->exercises->len; i++) {
        const Exercise *exercise = course->exercises->pdata[i];
        if (g_str_equal(exercise->name, name))
            return exercise;
    }
    return NULL;
}

const Exercise *course_find(const Course *course, const char *word, GError **error)
{
    g_autofree char *name = *word ? name_in(word) : g_strdup("");
    const Exercise *found = find_exactly(course, name);
    if (found)
        return found;

    const Exercise *first_in_chapter = NULL;
    g_autoptr(GPtrArray) all = words_new(NULL, NULL), matches = words_new(NULL, NULL);
    for (guint i = 0; i < course->exercises->len; i++) {
        const Exercise *exercise = course->exercises->pdata[i];
        if (!first_in_chapter && is_in_chapter(exercise, name))
            first_in_chapter = exercise;
        words_append(all, WORDS(exercise->name, exercise->chapter));
        if (*name && g_str_has_prefix(exercise->name, name)) {
            words_append(matches, WORDS(exercise->name));
            found = exercise;
        }
    }
    if (matches->len == 1)
        return found;

    g_autofree char *choices = g_strjoinv(", ", (char **)words_argv(matches));
    const char *nearest = nearest_word(name, words_argv(all));
    if (matches->len)
        setup_error(error, "'%s' could be any of %s", word, choices);
    else if (first_in_chapter)
        setup_error(error, "'%s' is a chapter; its first exercise is %s", word,
                    first_in_chapter->name);
    else if (nearest)
        setup_error(error, "no exercise is called '%s'; did you mean %s?", word, nearest);
    else
        setup_error(error, "no exercise is called '%s'; `warpschool list` shows them all", word);
    return NULL;
}

static bool select_word(const Course *course, const char *word, GHashTable *chosen, GError **error)
{
    g_autofree char *name = name_in(word);
    bool is_chapter = false;
    for (guint i = 0; i < course->exercises->len && !find_exactly(course, name); i++) {
        if (is_in_chapter(course->exercises->pdata[i], name)) {
            g_hash_table_add(chosen, course->exercises->pdata[i]);
            is_chapter = true;
        }
    }
    const Exercise *exercise = is_chapter ? NULL : course_find(course, word, error);
    if (exercise)
        g_hash_table_add(chosen, (void *)exercise);
    return is_chapter || exercise;
}

/* In a course file, `13` may be a private chapter, and `stencil` means stencil_halo. */
static bool select_before_part_two(const Course *course, const char *word, GHashTable *chosen)
{
    enum { FIRST_CHAPTER_OF_PART_TWO = 13 };
    g_autofree char *name = name_in(word);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < course->exercises->len; i++) {
        Exercise *exercise = course->exercises->pdata[i];
        if (g_ascii_strtoull(exercise->chapter, NULL, 10) < FIRST_CHAPTER_OF_PART_TWO ||
            !exercise_is_stock(exercise))
            g_ptr_array_add(others, exercise);
        else if (g_str_equal(exercise->name, name) || g_str_equal(exercise->chapter, name))
            return false;
    }
    return select_word(&(Course){.exercises = others}, word, chosen, NULL);
}

GPtrArray *course_select(const Course *course, const char *const *words, GError **error)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    for (; words && *words; words++) {
        bool is_path = g_file_test(*words, G_FILE_TEST_EXISTS);
        g_auto(GStrv) parts = g_strsplit_set(*words, " ,\t\n", is_path ? 1 : -1);
        for (char **part = parts; *part; part++)
            if (**part && !select_before_part_two(course, *part, chosen) &&
                !select_word(course, *part, chosen, error))
                return NULL;
    }
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < course->exercises->len; i++) {
        void *exercise = course->exercises->pdata[i];
        if (g_hash_table_size(chosen) == 0 || g_hash_table_contains(chosen, exercise))
            g_ptr_array_add(selected, exercise);
    }
    return selected;
}
