/* warpschool list: the exercises in order, and how each stands. */
#include "learner.h"
#include "screen.h"

static json_t *exercise_to_json(const Learner *learner, const Exercise *exercise)
{
    g_autofree char *title = exercise_title(exercise);
    bool has_solution = g_file_test(exercise->solution, G_FILE_TEST_EXISTS);
    VerdictState state = learner_standing(learner, exercise).state;
    double best = progress_best_speed(learner->course, exercise);
    return json_pack("{ss so so so so so ss so}", "name", exercise->name, "chapter",
                     json_from_bytes(exercise->chapter), "title", json_from_bytes(title), "stub",
                     json_from_bytes(exercise->file), "solution",
                     json_from_bytes(has_solution ? exercise->solution : NULL), "points",
                     json_from_points(exercise->points), "state", verdict_state_name(state),
                     "best_speed", best > 0 ? json_real(best) : json_null());
}

static void print_failures(const Learner *learner)
{
    for (guint i = 0; i < learner->course->exercises->len; i++) {
        const Exercise *exercise = learner->course->exercises->pdata[i];
        VerdictState state = learner_standing(learner, exercise).state;
        if (state == VERDICT_FAILED || state == VERDICT_UNSUPPORTED || state == VERDICT_ERROR)
            printf("To see what is wrong: warpschool check %s\n", exercise->name);
    }
}

int command_list(int argc, char **argv)
{
    gboolean as_json = false, only_names = false, only_score = false;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print an array of objects", NULL},
        {"names", 0, 0, G_OPTION_ARG_NONE, &only_names, "Print only names, and judge nothing",
         NULL},
        {"score", 0, 0, G_OPTION_ARG_NONE, &only_score, "Print only failures and the score", NULL},
        {0},
    };
    if (!command_parse(&argc, &argv, entries,
                       "A file that has changed since its last verdict is judged first.", 0, 0))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(false);
    if (!learner)
        return STATUS_USAGE;

    const GPtrArray *all = learner->course->exercises;
    if (only_names) {
        for (guint i = 0; i < all->len; i++)
            puts(((const Exercise *)all->pdata[i])->name);
    } else if (as_json) {
        json_t *array = json_array();
        for (guint i = 0; i < all->len; i++)
            json_array_append_new(array, exercise_to_json(learner, all->pdata[i]));
        print_json(array);
    } else {
        (only_score ? print_failures : print_exercise_list)(learner);
        print_score(learner_score(learner));
    }
    return STATUS_GOOD;
}
