#include "judge/course.h"

#include "gpu/gpu.h"

#include "base/process.h"
#include "judge/places.h"
#include "judge/terms.h"

#include <string.h>

enum { DEFAULT_BUDGET = 200 };

static void exercise_free(void *data)
{
    Exercise *e = data;
    char *texts[] = {e->name,       e->chapter,
                     e->root,       e->folder,
                     e->reference,  e->pristine,
                     e->solution,   e->suite,
                     e->file,       e->entry,
                     e->module,     e->needs_arch,
                     e->stub_fails, e->tuned_needs_arch,
                     e->bench};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(e->sources);
    g_strfreev(e->flags);
    g_strfreev(e->other_archs);
    terms_free(e);
    g_free(e);
}

void course_free(Course *course)
{
    if (!course)
        return;
    g_ptr_array_unref(course->exercises);
    g_free(course->workspace);
    g_free(course);
}

/* ---- exercise.ini ---- */

static char *read_text(GKeyFile *ini, const char *key)
{
    char *text = g_key_file_get_value(ini, "exercise", key, NULL);
    g_key_file_remove_key(ini, "exercise", key, NULL);
    return text ? g_strstrip(text) : NULL;
}

static GStrv read_list(GKeyFile *ini, const char *key)
{
    g_autofree char *text = read_text(ini, key);
    return text && *text ? g_regex_split_simple("\\s+", text, 0, 0) : g_new0(char *, 1);
}

/* A key that is not a number stays in the file, to be reported with the unknown ones. */
static int read_number(GKeyFile *ini, const char *key, int fallback)
{
    g_autoptr(GError) error = NULL;
    int number = g_key_file_get_integer(ini, "exercise", key, &error);
    if (error || number < 0)
        return fallback;
    g_key_file_remove_key(ini, "exercise", key, NULL);
    return number;
}

static bool read_settings(Exercise *exercise, const char *path, GError **error)
{
    g_autoptr(GKeyFile) ini = g_key_file_new();
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error) ||
        !g_key_file_load_from_data(ini, files_skip_bom(text), (gsize)-1, G_KEY_FILE_NONE, error))
        return false;
    if (read_number(ini, "format", 0) != COURSE_FORMAT)
        return setup_error(error, "this warpschool reads only format=%d", COURSE_FORMAT);
    exercise->order = read_number(ini, "order", -1);
    exercise->gpu_arch = read_number(ini, "gpu_arch", 0);
    exercise->gpus = read_number(ini, "gpus", 1);
    if (exercise->gpus < 1 || exercise->gpus > MAX_GPUS)
        return setup_error(error, "gpus is a number from 1 to %d", MAX_GPUS);
    exercise->budget = read_number(ini, "budget", DEFAULT_BUDGET);
    exercise->entry = read_text(ini, "entry");
    exercise->module = read_text(ini, "module");
    exercise->needs_arch = read_text(ini, "needs_arch");
    exercise->needs_real_gpu =
        exercise->needs_arch && strtoul(exercise->needs_arch, NULL, 10) > GPU_DEFAULT->capability;
    exercise->tuned_needs_arch = read_text(ini, "tuned_needs_arch");
    exercise->bench = read_text(ini, "bench");
    exercise->stub_fails = read_text(ini, "stub_fails");
    exercise->sources = read_list(ini, "sources");
    exercise->flags = read_list(ini, "flags");
    exercise->other_archs = read_list(ini, "other_archs");
    if (!exercise->entry)
        exercise->entry = g_strdup(exercise->name);
    if (!terms_read(exercise, ini, error))
        return false;

    g_auto(GStrv) left = g_key_file_get_keys(ini, "exercise", NULL, NULL);
    if (left[0])
        return setup_error(error, "'%s' is an unknown key, or has a bad value", left[0]);
    return exercise->order >= 0 || setup_error(error, "it has no order");
}

/* ---- Finding exercises ---- */

static Exercise *exercise_new(const char *root, const char *chapter, const char *name,
                              const char *workspace)
{
    g_autofree char *source = g_strconcat(name, ".cu", NULL),
                    *suite = g_strconcat(name, ".c", NULL);
    Exercise *exercise = g_new0(Exercise, 1);
    exercise->name = g_strdup(name);
    exercise->chapter = g_strdup(chapter);
    exercise->root = g_strdup(root);
    exercise->folder = g_build_filename(root, "exercises", chapter, name, NULL);
    exercise->reference = g_build_filename(root, "reference", chapter, name, NULL);
    exercise->pristine = g_build_filename(exercise->reference, "stub.cu", NULL);
    exercise->solution = g_build_filename(exercise->reference, "solution.cu", NULL);
    exercise->suite = g_build_filename(root, "tests", "exercises", chapter, suite, NULL);
    exercise->file =
        g_build_filename(workspace ? workspace : root, "exercises", chapter, name, source, NULL);
    return exercise;
}

bool exercise_is_stock(const Exercise *exercise)
{
    g_autofree char *stock = g_canonicalize_filename(places()->course, NULL);
    return g_str_equal(exercise->root, stock);
}

static bool add_exercise(Course *course, const char *root, const char *chapter, const char *name,
                         GError **error)
{
    g_autofree char *ini = g_build_filename(root, "reference", chapter, name, "exercise.ini", NULL);
    if (!g_file_test(ini, G_FILE_TEST_EXISTS))
        return true;
    if (!g_regex_match_simple("^[A-Za-z_]\\w*$", name, G_REGEX_RAW, 0))
        return setup_error(error, "%s: an exercise's name must be a C identifier", ini);
    for (guint i = 0; i < course->exercises->len; i++) {
        const Exercise *other = course->exercises->pdata[i];
        if (!g_str_equal(other->name, name))
            continue;
        if (!exercise_is_stock(other) || g_str_equal(other->root, root))
            return setup_error(error, "%s: the name %s is taken by %s", ini, name,
                               other->reference);
        /* The course may come to use a name that an instructor had first. */
        g_ptr_array_remove_index(course->exercises, i);
        break;
    }

    /* An instructor's own folder is its own workspace, unless one has been made. */
    bool is_elsewhere = g_strcmp0(course->workspace, places()->course) != 0;
    Exercise *exercise = exercise_new(root, chapter, name, is_elsewhere ? course->workspace : NULL);
    g_ptr_array_add(course->exercises, exercise);
    if (read_settings(exercise, ini, error))
        return true;
    g_prefix_error(error, "%s: ", ini);
    return false;
}

static bool add_root(Course *course, const char *given, GError **error)
{
    g_autofree char *root = g_canonicalize_filename(given, NULL);
    g_autofree char *reference = g_build_filename(root, "reference", NULL);
    if (!g_file_test(reference, G_FILE_TEST_IS_DIR))
        return setup_error(error, "%s holds no exercises: it has no folder 'reference'", root);
    for (guint i = 0; i < course->exercises->len; i++)
        if (g_str_equal(((const Exercise *)course->exercises->pdata[i])->root, root))
            return true;

    g_autoptr(GPtrArray) chapters = files_list(reference);
    for (guint i = 0; i < chapters->len; i++) {
        g_autofree char *folder = g_build_filename(reference, chapters->pdata[i], NULL);
        g_autoptr(GPtrArray) names = files_list(folder);
        for (guint j = 0; j < names->len; j++)
            if (!add_exercise(course, root, chapters->pdata[i], names->pdata[j], error))
                return false;
    }
    return true;
}

static char *find_workspace(void)
{
    const char *chosen = g_getenv("WARPSCHOOL_WORKSPACE");
    if (chosen && *chosen)
        return g_canonicalize_filename(chosen, NULL);
    for (g_autofree char *folder = g_get_current_dir();;) {
        g_autofree char *marker = g_build_filename(folder, WORKSPACE_MARKER, NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
        if (g_str_equal(folder, "/"))
            return places()->is_installed ? NULL : g_strdup(places()->course);
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
}

static int compare_exercises(const void *left, const void *right)
{
    const Exercise *a = *(Exercise *const *)left, *b = *(Exercise *const *)right;
    int by_chapter = strcmp(a->chapter, b->chapter);
    if (by_chapter)
        return by_chapter;
    return a->order != b->order ? a->order - b->order : strcmp(a->name, b->name);
}

Course *course_load(const char *const *extra_roots, GError **error)
{
    g_autoptr(Course) course = g_new0(Course, 1);
    course->exercises = g_ptr_array_new_with_free_func(exercise_free);
    course->workspace = find_workspace();

    const char *listed = g_getenv("WARPSCHOOL_EXERCISES");
    g_auto(GStrv) private_roots = g_strsplit(listed ? listed : "", ":", -1);
    g_autoptr(GPtrArray) roots = words_new(places()->course, NULL);
    words_append(roots, extra_roots);
    words_append(roots, (const char *const *)private_roots);
    for (guint i = 0; i < roots->len; i++)
        if (*(char *)roots->pdata[i] && !add_root(course, roots->pdata[i], error))
            return NULL;
    g_ptr_array_sort(course->exercises, compare_exercises);
    return g_steal_pointer(&course);
}

char *exercise_title(const Exercise *exercise)
{
    g_autofree char *lesson = files_read_in(exercise->folder, "README.md");
    const char *text = lesson ? files_skip_bom(lesson) : NULL;
    return text && g_str_has_prefix(text, "# ") ? g_strndup(text + 2, strcspn(text + 2, "\r\n"))
                                                : g_strdup(exercise->name);
}
