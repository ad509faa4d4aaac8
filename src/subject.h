/* What trace and report look into: an exercise, or any CUDA program. */
#ifndef WARPSCHOOL_SUBJECT_H
#define WARPSCHOOL_SUBJECT_H

#include "learner.h"
#include "program.h"

typedef struct {
    Program *program; /* holds the command line for an exercise too */
    char *title;

    /* NULL for a program. */
    const Exercise *exercise;
    Learner *learner;
    char *file, *only_case;
    Verdict *verdict;
} Subject;

/* Adds --file and --case, and run's options, to the entries. Says what is wrong if it fails. */
bool subject_parse(Subject *subject, int argc, char **argv, const GOptionEntry *entries,
                   const char *details);
void subject_clear(Subject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

/* Runs it on the simulator, and returns the status of check or run. An exercise runs in both its
 * builds; a program runs once, unoptimised if as_debug is set, and prints its findings. */
int subject_run(Subject *subject, Inspector inspector, bool as_debug);

/* Runs another file, such as the solution, as the subject's own was run. */
Verdict *subject_judge(const Subject *subject, const char *file, Inspector inspector);

void subject_print_problems(const Subject *subject);

#endif
