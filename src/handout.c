/* warpschool handout: packs an assignment for students, or for Gradescope. */
#include "command.h"
#include "config.h"

#ifdef HAVE_GRADING
#include "grade/handout.h"

#include <stdio.h>

static void print_summary(const Assignment *assignment, const char *path, bool for_gradescope)
{
    printf("Wrote %s: %zu exercise%s, %g points.\n", path, assignment->count,
           assignment->count == 1 ? "" : "s", assignment->points);
    if (!for_gradescope)
        return;
    printf("Set the autograder's points to %g. The zip holds the solutions, any hidden\n"
           "cases and the secret seed: keep it from students.\n",
           assignment->points);
    if (assignment->late_penalty > 0)
        puts("It does not apply late_penalty: set a late policy in Gradescope.");
}

int command_handout(int argc, char **argv)
{
    g_autofree char *course = NULL, *exercises = NULL, *out = NULL;
    gboolean for_gradescope = false;
    const GOptionEntry entries[] = {
        {"course", 0, 0, G_OPTION_ARG_FILENAME, &course, "The course file", "FILE"},
        {"exercises", 0, 0, G_OPTION_ARG_STRING, &exercises, "Exercises and chapters", "LIST"},
        {"gradescope", 0, 0, G_OPTION_ARG_NONE, &for_gradescope, "Make an autograder", NULL},
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Where to write it", "FILE"},
        {0}};
    if (!command_parse(&argc, &argv, entries,
                       "Exercises come from the arguments, or else from the course file; with\n"
                       "neither, it is the whole course. The file is " HANDOUT_FOLDER ".tar.gz,\n"
                       "or autograder.zip. See teaching.md.",
                       0, -1))
        return STATUS_USAGE;

    g_autoptr(GPtrArray) words = words_new(exercises, NULL);
    for (int i = 1; i < argc; i++)
        words_append(words, WORDS(argv[i]));
    g_autofree char *list = words->len ? g_strjoinv(" ", (char **)words_argv(words)) : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(Assignment) assignment = assignment_load(course, list, &error);
    if (!assignment)
        return command_fail(error);

    const char *usual = for_gradescope ? "autograder.zip" : HANDOUT_FOLDER ".tar.gz";
    g_autofree char *path = out && g_file_test(out, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(out, usual, NULL)
                                : g_strdup(out ? out : usual);
    Context context = command_context();
    g_autoptr(GString) listing = g_string_new(NULL);
    g_autoptr(GBytes) archive =
        (for_gradescope ? gradescope_make : handout_make)(assignment, &context, listing, &error);
    if (!archive || !files_write(path, g_bytes_get_data(archive, NULL),
                                 (gssize)g_bytes_get_size(archive), &error))
        return command_fail(error);
    fputs(listing->str, stdout);
    print_summary(assignment, path, for_gradescope);
    return STATUS_GOOD;
}
#else
int command_handout(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    return command_error("handout needs libarchive and libcsv: install them, and configure again");
}
#endif
