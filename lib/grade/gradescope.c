/* Gradescope's autograder is the students' own handout, a course file, and the scripts in
 * templates/gradescope that build the one and run `warpschool grade` with the other. */
#include "grade/bundle.h"
#include "grade/handout.h"
#include "judge/scaffold.h"

/* Without the private folder, which the handout has absorbed, and without lateness, which
 * Gradescope handles and whose list names students. */
static char *course_file(const Assignment *assignment)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *seed = assignment->seed ? g_strdup(assignment->seed) : g_uuid_string_random();
    g_autoptr(GString) names = g_string_new(NULL);
    g_key_file_set_integer(file, "course", "format", GRADE_FORMAT);
    g_key_file_set_value(file, "course", "title", assignment->title);
    g_key_file_set_value(file, "course", "seed", seed);
    for (size_t i = 0; i < assignment->count; i++) {
        const Item *item = &assignment->items[i];
        g_string_append_printf(names, "%s ", item->exercise->name);
        g_key_file_set_double(file, "points", item->exercise->name, item->points);
    }
    g_key_file_set_value(file, "course", "exercises", g_strchomp(names->str));
    for (Aspect aspect = 0; aspect < ASPECTS; aspect++)
        g_key_file_set_double(file, "weights", ASPECT_KEYS[aspect], assignment->weights[aspect]);
    return g_key_file_to_data(file, NULL, NULL);
}

static bool add_template(Bundle *bundle, const char *path, const char *template, unsigned mode,
                         GError **error)
{
    g_autofree char *text = template_text(template, NULL, error);
    if (text)
        bundle_add_text(bundle, path, text, mode);
    return text;
}

/* The grader tries the machine out on these, and knows a copied answer by them. */
static void add_solutions(Bundle *bundle, const Assignment *assignment)
{
    for (size_t i = 0; i < assignment->count; i++) {
        const Exercise *exercise = assignment->items[i].exercise;
        g_autofree char *path =
            g_build_filename("reference", exercise->chapter, exercise->name, "solution.cu", NULL);
        if (g_file_test(exercise->solution, G_FILE_TEST_EXISTS))
            bundle_add_file(bundle, path, exercise->solution);
    }
}

GBytes *gradescope_make(const Assignment *assignment, const Context *context, GError **error)
{
    if (assignment->uses_gpu) {
        setup_error(error, "Gradescope has no GPU, but the course file says gpu = yes");
        return NULL;
    }
    g_autoptr(GBytes) handout = handout_make(assignment, context, error);
    g_autoptr(Bundle) bundle = bundle_new(BUNDLE_ZIP, "");
    if (!handout || !add_template(bundle, "setup.sh", "gradescope/setup.sh", MODE_PROGRAM, error) ||
        !add_template(bundle, "run_autograder", "gradescope/run_autograder.sh", MODE_PROGRAM,
                      error) ||
        !add_template(bundle, "results.jq", "gradescope/results.jq", MODE_DATA, error))
        return NULL;

    g_autofree char *course = course_file(assignment);
    add_solutions(bundle, assignment);
    bundle_add_text(bundle, "course.ini", course, MODE_DATA);
    bundle_add(bundle, "handout.tar.gz", g_bytes_get_data(handout, NULL), g_bytes_get_size(handout),
               MODE_DATA, time(NULL));
    return bundle_finish(bundle, error);
}
