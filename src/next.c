/* warpschool next: the first exercise that has not been passed. */
#include "learner.h"
#include "screen.h"

int command_next(int argc, char **argv)
{
    if (!command_parse(&argc, &argv, NULL, NULL, 0, 0))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(true);
    if (!learner)
        return STATUS_USAGE;

    const Exercise *exercise = learner_next(learner, NULL);
    if (!exercise) {
        puts("Every exercise is finished. `warpschool bench` times your kernels on a GPU.");
        return STATUS_GOOD;
    }
    const char *name = exercise->name;
    print_exercise(exercise);
    printf("\nRead the lesson:  warpschool lesson %s\n"
           "Judge your file:  warpschool check %s\n"
           "Or on each save:  warpschool watch\n",
           name, name);
    return STATUS_GOOD;
}
