/* Gradescope's autograder is the students' own handout, a course file, and the scripts in
 * templates/gradescope that build the one and run `warpschool grade` with the other. */
#include "grade/handout.h"
#include "grade/packing.h"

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

GBytes *gradescope_make(const Assignment *assignment, const Context *context, GString *listing,
                        GError **error)
{
    if (assignment->uses_gpu) {
        setup_error(error, "Gradescope has no GPU, but the course file says gpu = yes");
        return NULL;
    }
    g_autoptr(GBytes) handout = handout_make(assignment, context, listing, error);
    g_autoptr(Bundle) bundle = bundle_new(BUNDLE_ZIP, "");
    if (!handout ||
        !bundle_add_template(bundle, "setup.sh", "gradescope/setup.sh", NULL, MODE_PROGRAM,
                             error) ||
        !bundle_add_template(bundle, "run_autograder", "gradescope/run_autograder.sh", NULL,
                             MODE_PROGRAM, error) ||
        !bundle_add_template(bundle, "results.jq", "gradescope/results.jq", NULL, MODE_DATA, error))
        return NULL;

    /* The grader tries the machine out on the solutions, and knows a copied answer by them. */
    for (size_t i = 0; i < assignment->count; i++)
        if (!pack_secrets(bundle, assignment->items[i].exercise, error))
            return NULL;
    g_autofree char *course = course_file(assignment);
    bundle_add_text(bundle, "course.ini", course, MODE_DATA);
    bundle_add(bundle, "handout.tar.gz", g_bytes_get_data(handout, NULL), g_bytes_get_size(handout),
               MODE_DATA, time(NULL));
    return bundle_finish(bundle, error);
}
