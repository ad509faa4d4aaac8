/* A handout is the source distribution with its course taken out, and the chosen exercises put
 * back. An instructor's folders may hold attempts and backups under any name, so files go in by a
 * list of what is needed, never by a list of what is secret. */
#include "grade/handout.h"

#include "grade/bundle.h"
#include "judge/places.h"
#include "judge/scaffold.h"

#include <string.h>

#define LESSON_SUFFIXES WORDS(".md", ".h", ".cuh", ".png", ".jpg", ".svg")
#define ORACLE_SUFFIXES WORDS(".c", ".h")
#define HEADER_SUFFIXES WORDS(".h")

/* The project's own tests stay out too: many of their programs would solve an exercise. */
static bool is_program_source(const char *path)
{
    const char *needed = "/Makefile\\.inc$|^tests/exercises/learner\\.sh$|^tests/bench/gpu/";
    const char *left_out = "^(exercises|reference|templates|tests)/|^README\\.md$";
    return g_regex_match_simple(needed, path, G_REGEX_RAW, 0) ||
           !g_regex_match_simple(left_out, path, G_REGEX_RAW, 0);
}

static bool pack_build_tree(const char *archive, const Context *context, GError **error)
{
    g_autofree char *setting = g_strconcat("SOURCE_ARCHIVE=", archive, NULL);
    bool succeeded = false;
    g_autofree char *said =
        process_run(WORDS("env", "-u", "MAKEFLAGS", setting, "make", "-s", "source-archive"),
                    places()->build_tree, context, &succeeded, error);
    return said && (succeeded || setup_error(error, "cannot pack the source:\n%s", said));
}

static bool add_program(Bundle *bundle, const Context *context, GError **error)
{
    g_autofree char *scratch = NULL;
    if (!places()->is_installed && !(scratch = g_dir_make_tmp("warpschool-XXXXXX", error)))
        return false;
    g_autofree char *archive =
        g_build_filename(scratch ? scratch : places()->course, "source.tar.gz", NULL);
    bool is_packed = !scratch || pack_build_tree(archive, context, error);
    if (is_packed)
        bundle_add_from_tar(bundle, archive, is_program_source);
    if (scratch)
        files_remove_tree(scratch);
    return is_packed;
}

/* A file keeps its place below its root, so private exercises join the stock ones. */
static void add_file(Bundle *bundle, const char *root, const char *folder, const char *name)
{
    g_autofree char *file = g_build_filename(folder, name, NULL);
    const char *inside = file + strlen(root);
    bundle_add_file(bundle, inside + strspn(inside, "/"), file);
}

static void add_matching(Bundle *bundle, const char *root, const char *folder,
                         const char *const *suffixes)
{
    g_autoptr(GPtrArray) names = files_list(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *suffix = strrchr(names->pdata[i], '.');
        if (suffix && g_strv_contains(suffixes, suffix))
            add_file(bundle, root, folder, names->pdata[i]);
    }
}

static char *stub_path(const Exercise *exercise)
{
    return g_strdup_printf("exercises/%s/%s/%s.cu", exercise->chapter, exercise->name,
                           exercise->name);
}

static void add_lesson(Bundle *bundle, const Exercise *exercise)
{
    g_autofree char *stub = stub_path(exercise);
    bundle_add_file(bundle, stub, exercise->pristine);
    add_matching(bundle, exercise->root, exercise->folder, LESSON_SUFFIXES);
    for (char **source = exercise->sources; *source; source++)
        add_file(bundle, exercise->root, exercise->folder, *source);
    if (exercise->module)
        add_file(bundle, exercise->root, exercise->folder, exercise->module);
}

/* The oracles and headers that a chapter's suites share. */
static void add_shared(Bundle *bundle, const char *root, const char *chapter)
{
    g_autofree char *oracles = g_build_filename(root, "reference", chapter, NULL);
    g_autofree char *suites = g_build_filename(root, "tests", "exercises", NULL);
    g_autofree char *chapter_suites = g_build_filename(suites, chapter, NULL);
    add_matching(bundle, root, oracles, ORACLE_SUFFIXES);
    add_matching(bundle, root, suites, HEADER_SUFFIXES);
    add_matching(bundle, root, chapter_suites, HEADER_SUFFIXES);
}

/* Any suite may build on any stock chapter's. */
static void add_stock_shared(Bundle *bundle)
{
    g_autofree char *reference = g_build_filename(places()->course, "reference", NULL);
    g_autoptr(GPtrArray) chapters = files_list(reference);
    for (guint i = 0; i < chapters->len; i++)
        add_shared(bundle, places()->course, chapters->pdata[i]);
}

static void add_tests(Bundle *bundle, const Exercise *exercise)
{
    add_file(bundle, exercise->root, exercise->reference, "exercise.ini");
    add_file(bundle, exercise->root, exercise->reference, "stub.cu");
    add_matching(bundle, exercise->root, exercise->reference, ORACLE_SUFFIXES);
    add_file(bundle, exercise->root, exercise->suite, NULL);
    add_shared(bundle, exercise->root, exercise->chapter);
}

GBytes *handout_make(const Assignment *assignment, const Context *context, GError **error)
{
    g_autoptr(Bundle) bundle = bundle_new(BUNDLE_TAR_GZ, HANDOUT_FOLDER "/");
    if (!add_program(bundle, context, error))
        return NULL;
    add_stock_shared(bundle);

    g_autoptr(GString) files = g_string_new(NULL);
    for (size_t i = 0; i < assignment->count; i++) {
        const Item *item = &assignment->items[i];
        add_lesson(bundle, item->exercise);
        add_tests(bundle, item->exercise);
        g_autofree char *stub = stub_path(item->exercise);
        g_string_append_printf(files, "- `%s` (points: %g)\n", stub, item->points);
    }

    g_autofree char *readme = template_text(
        "handout/README.md", WORDS("@FILES@\n", files->str, "@TITLE@", assignment->title), error);
    if (!readme)
        return NULL;
    bundle_add_text(bundle, "README.md", readme, MODE_DATA);
    return bundle_finish(bundle, error);
}
