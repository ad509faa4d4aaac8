/* warpschool lesson and hint: what there is to read about an exercise. */
#include "hints.h"

#define DEFAULT_EXERCISE "Without a name, it is the exercise that you are working on."

int command_lesson(int argc, char **argv)
{
    if (!command_parse(&argc, &argv, NULL, DEFAULT_EXERCISE, 0, 1))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(false);
    const Exercise *exercise = learner ? learner_choose(learner, argv[1]) : NULL;
    if (exercise)
        print_lesson(exercise);
    return exercise ? STATUS_GOOD : STATUS_USAGE;
}

int command_hint(int argc, char **argv)
{
    if (!command_parse(&argc, &argv, NULL, DEFAULT_EXERCISE, 0, 1))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(true);
    const Exercise *exercise = learner ? learner_choose(learner, argv[1]) : NULL;
    return exercise ? print_next_hint(learner, exercise) : STATUS_USAGE;
}
