/* warpschool init: makes a workspace, or brings one up to date. The workspace records a digest of
 * each file that it was given, so a later run can tell an edited file from an old one. */
#include "base/process.h"
#include "judge/places.h"
#include "learner.h"
#include "screen.h"

#include <string.h>

enum { WORKSPACE_FORMAT = 1 };

#define EDITOR_FOLDER WORKSPACE_STATE "/include"

typedef struct {
    const char *root;
    GKeyFile *record;
    unsigned added, updated, kept;
} Workspace;

static bool provide(Workspace *workspace, const char *name, const char *bytes, size_t length,
                    GError **error)
{
    g_autofree char *path = g_build_filename(workspace->root, name, NULL), *there = NULL;
    g_autofree char *key = g_uri_escape_string(name, "/", false);
    g_autofree char *given = g_key_file_get_string(workspace->record, "given", key, NULL);
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes, length);
    size_t size = 0;
    if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) &&
        !g_file_get_contents(path, &there, &size, error))
        return false;

    g_autofree char *found =
        there ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)there, size) : NULL;
    if (g_strcmp0(found, digest) != 0) {
        if (found && g_strcmp0(found, given) != 0) {
            workspace->kept++;
            return true;
        }
        if (!files_write(path, bytes, (gssize)length, error))
            return false;
        ++*(found ? &workspace->updated : &workspace->added);
    }
    g_key_file_set_string(workspace->record, "given", key, digest);
    return true;
}

static bool provide_copy(Workspace *workspace, const char *name, const char *from, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length;
    return g_file_get_contents(from, &bytes, &length, error) &&
           provide(workspace, name, bytes, length, error);
}

static bool provide_exercise(Workspace *workspace, const Exercise *exercise, GError **error)
{
    const char *const *own = (const char *const *)exercise->files;
    g_autoptr(GPtrArray) names = files_list_tree(exercise->folder);
    for (const char *const *name = own; *name; name++)
        if (!words_have(names, *name))
            words_append(names, WORDS(*name));
    for (guint i = 0; i < names->len; i++) {
        const char *file = names->pdata[i];
        g_autofree char *name =
            g_build_filename("exercises", exercise->chapter, exercise->name, file, NULL);
        g_autofree char *from = g_strv_contains(own, file)
                                    ? exercise_stub_path(exercise, file)
                                    : g_build_filename(exercise->folder, file, NULL);
        if (!provide_copy(workspace, name, from, error))
            return false;
    }
    return true;
}

/* Lessons link to its pages. A package may have left it out. */
static bool provide_manual(Workspace *workspace, GError **error)
{
    g_autoptr(GPtrArray) names = files_list(places()->manual);
    for (guint i = 0; i < names->len; i++) {
        const char *file = names->pdata[i];
        g_autofree char *name = g_build_filename("docs", file, NULL);
        g_autofree char *from = g_build_filename(places()->manual, file, NULL);
        if (g_regex_match_simple("^[a-z].*\\.(md|svg|png)$", file, G_REGEX_RAW, 0) &&
            !provide_copy(workspace, name, from, error))
            return false;
    }
    return true;
}

static bool provide_clangd(Workspace *workspace, GError **error)
{
    g_autofree char *root = g_canonicalize_filename(workspace->root, NULL);
    g_autofree char *folder = g_build_filename(root, EDITOR_FOLDER, NULL);
    g_autofree char *header = g_build_filename(places()->suite_include, "judge/editor.cuh", NULL);
    json_t *flags = json_pack("[sssss so so ss]", "-xcuda", "-Wno-unknown-cuda-version",
                              "--cuda-host-only", "-nocudainc", "-nocudalib", "-isystem",
                              json_from_bytes(places()->cuda_includedir), "-idirafter",
                              json_from_bytes(folder), "-include", "editor.cuh");
    g_autofree char *list = json_dumps(flags, 0); /* JSON is YAML too */
    /* A clone holds the project's own C too. */
    g_autofree char *text = g_strdup_printf(
        "If:\n  PathMatch: ['exercises/.*', '.*\\.cuh?']\nCompileFlags:\n  Add: %s\n", list);
    json_decref(flags);
    /* clang includes the two empty headers, which a toolkit may lack. */
    return provide(workspace, ".clangd", text, strlen(text), error) &&
           provide_copy(workspace, EDITOR_FOLDER "/editor.cuh", header, error) &&
           provide(workspace, EDITOR_FOLDER "/texture_fetch_functions.h", "", 0, error) &&
           provide(workspace, EDITOR_FOLDER "/curand_mtgp32_kernel.h", "", 0, error);
}

static bool fill(Workspace *workspace, const Course *course, GError **error)
{
    g_autofree char *marker = g_build_filename(workspace->root, WORKSPACE_MARKER, NULL);
    if (g_key_file_load_from_file(workspace->record, marker, G_KEY_FILE_NONE, NULL) &&
        g_key_file_get_integer(workspace->record, "workspace", "format", NULL) > WORKSPACE_FORMAT)
        return setup_error(error, "%s was made by a newer warpschool", workspace->root);
    g_key_file_set_integer(workspace->record, "workspace", "format", WORKSPACE_FORMAT);

    for (guint i = 0; i < course->exercises->len; i++)
        if (!provide_exercise(workspace, course->exercises->pdata[i], error))
            return false;
    if (!provide_manual(workspace, error) || !provide_clangd(workspace, error))
        return false;
    g_autofree char *text = g_key_file_to_data(workspace->record, NULL, NULL);
    return files_write(marker, text, -1, error);
}

int command_init(int argc, char **argv)
{
    const char *details = "Run it again after an upgrade to get new exercises and corrections.\n"
                          "A file that you have edited is never overwritten.";
    if (!command_parse(&argc, &argv, NULL, details, 1, 1))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(false);
    if (!learner)
        return STATUS_USAGE;

    g_autoptr(GError) error = NULL;
    g_autoptr(GKeyFile) record = g_key_file_new();
    Workspace workspace = {.root = argv[1], .record = record};
    if (!files_make_folder(argv[1], &error) || !fill(&workspace, learner->course, &error))
        return command_fail(error);
    g_autofree char *quoted = g_shell_quote(argv[1]);
    printf("%u exercises: %u files added, %u updated, %u of yours left alone.\n",
           learner->course->exercises->len, workspace.added, workspace.updated, workspace.kept);
    printf("To begin: cd %s && warpschool watch\n", quoted);
    return STATUS_GOOD;
}
