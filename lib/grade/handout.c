/* A handout is the source distribution with its course taken out, and the chosen exercises put
 * back. */
#include "grade/handout.h"

#include "grade/packing.h"
#include "judge/places.h"
#include "judge/terms.h"

/* The project's own tests stay out too: many of their programs would solve an exercise. */
static bool is_program_source(const char *path)
{
    const char *needed = "/Makefile\\.inc$|^tests/exercises/learner\\.sh$|^tests/bench/gpu/";
    const char *left_out =
        "^(exercises|reference|templates|tests)/|^docs/examples/course/|^README\\.md$";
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

/* So that a student's `check` gives the points that `grade` will. */
static void add_points(Bundle *bundle, const Assignment *assignment)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    for (const Item *item = assignment->items; item < assignment->items + assignment->count; item++)
        g_key_file_set_double(file, "points", item->exercise->name, item->points);
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
        g_key_file_set_double(file, "weights", ASPECT_KEYS[aspect], assignment->weights[aspect]);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    bundle_add_text(bundle, POINTS_FILE, text, MODE_DATA);
}

static void append_item(GString *files, const Item *item)
{
    const Exercise *exercise = item->exercise;
    for (char **name = exercise->files; *name; name++) {
        g_autofree char *path = handout_path(exercise, *name);
        g_string_append_printf(files, "%s`%s`", name == exercise->files ? "- " : ",\n  ", path);
    }
    double hidden = 0;
    for (guint i = 0; i < exercise->parts->len; i++) {
        const Part *part = exercise->parts->pdata[i];
        hidden += part_is_hidden(part) ? part->share * item->points : 0;
    }
    g_string_append_printf(files, " (points: %g", item->points);
    if (hidden > 0)
        g_string_append_printf(files, ", with %g for hidden cases", hidden);
    g_string_append(files, ")\n");
}

static bool add_repository(Bundle *bundle, const Assignment *assignment, GError **error)
{
    g_autoptr(GString) files = g_string_new(NULL), names = g_string_new(NULL);
    for (const Item *item = assignment->items; item < assignment->items + assignment->count;
         item++) {
        append_item(files, item);
        g_string_append_printf(names, "%s%s", names->len ? " " : "", item->exercise->name);
    }
    const char *const *blanks =
        WORDS("@FILES@\n", files->str, "@EXERCISES@", names->str, "@TITLE@", assignment->title);
    return bundle_add_template(bundle, "README.md", "handout/README.md", blanks, MODE_DATA,
                               error) &&
           bundle_add_template(bundle, ".github/workflows/check.yml", "handout/check.yml", blanks,
                               MODE_DATA, error);
}

GBytes *handout_make(const Assignment *assignment, const Context *context, GString *listing,
                     GError **error)
{
    g_autoptr(Bundle) bundle = bundle_new(BUNDLE_TAR_GZ, HANDOUT_FOLDER "/");
    for (const Item *item = assignment->items; item < assignment->items + assignment->count; item++)
        if (!exercise_is_fit_to_hand_out(item->exercise, context, error) ||
            !pack_exercise(bundle, item->exercise, listing, error))
            return NULL;
    add_points(bundle, assignment);
    return add_program(bundle, context, error) && add_repository(bundle, assignment, error)
               ? bundle_finish(bundle, error)
               : NULL;
}
