#include "judge/scaffold.h"

#include "judge/nvcc.h"
#include "judge/places.h"

#include <glib/gstdio.h>

enum { ORDER_STEP = 10 };

/* A file goes to ROOT/tree/CHAPTER/path. */
static const struct {
    const char *template, *tree, *path;
} parts[] = {
    {"README.md", "exercises", "NAME/README.md"},
    {"hints.md", "exercises", "NAME/hints.md"},
    {"stub.cu", "exercises", "NAME/NAME.cu"},
    {"stub.cu", "reference", "NAME/stub.cu"},
    {"oracle.c", "reference", "NAME/oracle.c"},
    {"solution.cu", "reference", "NAME/solution.cu"},
    {"no_guard.cu", "reference", "NAME/mistakes/no_guard.cu"},
    {"suite.c", "tests/exercises", "NAME.c"},
    /* Last, because this is what makes the exercise exist. */
    {"exercise.ini", "reference", "NAME/exercise.ini"},
};

static char *replaced(const char *text, const char *word, const char *replacement)
{
    g_auto(GStrv) pieces = g_strsplit(text, word, -1);
    return g_strjoinv(replacement, pieces);
}

char *template_text(const char *path, const char *const *blanks, GError **error)
{
    g_autofree char *file = g_build_filename(places()->course, "templates", path, NULL);
    char *text;
    if (!g_file_get_contents(file, &text, NULL, error))
        return NULL;
    for (; blanks && *blanks; blanks += 2) {
        g_autofree char *before = text;
        text = replaced(before, blanks[0], blanks[1]);
    }
    return text;
}

/* Only the compiler knows all the names that C++ and CUDA's headers have taken. */
static bool can_name_a_function(const char *name, const Context *context, GError **error)
{
    char *stub = template_text("exercise/stub.cu", WORDS("EXERCISE_NAME", name), error);
    if (!stub)
        return false;
    g_autoptr(GBytes) source = g_bytes_new_take(stub, strlen(stub));
    g_autoptr(Built) built =
        nvcc_library(&(Library){.name = "stub.cu", .source = source, .arch = "80"}, context, error);
    if (!built && g_error_matches(*error, BASE_ERROR, BASE_ERROR_COMPILE))
        g_prefix_error(error, "'%s' cannot be the name of a CUDA function:\n", name);
    return built;
}

static bool find_order(const char *root, const char *chapter, const char *name, int *order,
                       GError **error)
{
    g_autofree char *reference = g_build_filename(root, "reference", NULL);
    bool has_exercises = g_file_test(reference, G_FILE_TEST_IS_DIR);
    g_autoptr(Course) course = course_load(has_exercises ? WORDS(root) : NULL, error);
    if (!course)
        return false;

    *order = ORDER_STEP;
    for (guint i = 0; i < course->exercises->len; i++) {
        const Exercise *other = course->exercises->pdata[i];
        /* Submissions are matched to exercises without regard to case. */
        if (g_ascii_strcasecmp(other->name, name) == 0)
            return setup_error(error, "the name %s is taken by %s", name, other->reference);
        if (g_str_equal(other->chapter, chapter))
            *order = MAX(*order, other->order + ORDER_STEP);
    }
    return true;
}

static GPtrArray *unused_paths(const char *root, const char *chapter, const char *name,
                               GError **error)
{
    g_autoptr(GPtrArray) paths = words_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *inside = replaced(parts[i].path, "NAME", name);
        char *path = g_build_filename(root, parts[i].tree, chapter, inside, NULL);
        g_ptr_array_add(paths, path);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            setup_error(error, "%s exists already", path);
            return NULL;
        }
    }
    return g_steal_pointer(&paths);
}

static bool write_parts(const GPtrArray *paths, const char *name, int order, GError **error)
{
    g_autofree char *number = g_strdup_printf("%d", order);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *template = g_build_filename("exercise", parts[i].template, NULL);
        g_autofree char *text =
            template_text(template, WORDS("EXERCISE_ORDER", number, "EXERCISE_NAME", name), error);
        if (!text || !files_write(paths->pdata[i], text, -1, error)) {
            while (i-- > 0)
                g_remove(paths->pdata[i]);
            return false;
        }
    }
    return true;
}

bool scaffold_place(const char *root, const char *chapter, const char *name, int *order,
                    GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z0-9][\\w-]*\\z", chapter, G_REGEX_RAW, 0))
        return setup_error(error, "a chapter is named with letters, digits, - and _, unlike '%s'",
                           chapter);
    if (!g_regex_match_simple("^[A-Za-z_]\\w*\\z", name, G_REGEX_RAW, 0))
        return setup_error(error, "an exercise's name must be a C identifier, unlike '%s'", name);
    return find_order(root, chapter, name, order, error);
}

GPtrArray *scaffold_exercise(const char *root, const char *chapter, const char *name,
                             const Context *context, GError **error)
{
    int order = 0;
    if (!scaffold_place(root, chapter, name, &order, error))
        return NULL;
    g_autoptr(GPtrArray) paths = unused_paths(root, chapter, name, error);
    if (!paths || !can_name_a_function(name, context, error) ||
        !write_parts(paths, name, order, error))
        return NULL;
    return g_steal_pointer(&paths);
}
