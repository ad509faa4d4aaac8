/* A learner's place in the course: what list, next, watch and their kin share. */
#ifndef WARPSCHOOL_LEARNER_H
#define WARPSCHOOL_LEARNER_H

#include "command.h"
#include "judge/progress.h"

typedef struct {
    Course *course;
    JudgeOptions options;
} Learner;

/* Says what is wrong and returns NULL if there is no course, or no workspace where one is needed.
 */
Learner *learner_open(bool needs_workspace);
void learner_free(Learner *learner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Learner, learner_free)

/* Judges the file first, if it has changed. */
Standing learner_standing(const Learner *learner, const Exercise *exercise);

/* The first unfinished exercise after this one, going round; from the start for NULL. NULL when
 * all are done. Those that need a GPU which is not here are passed over. */
const Exercise *learner_next(const Learner *learner, const Exercise *after);

/* The attempt that was saved last, if that is unfinished; or else the next exercise. */
const Exercise *learner_in_hand(const Learner *learner);

/* The exercise that a word names; for NULL, that of the working folder, or the one being worked
 * on. Says why if there is none. */
const Exercise *learner_choose(const Learner *learner, const char *word);

typedef struct {
    unsigned passed, count;
    double points, possible;
} Score;

void score_add(Score *score, const Exercise *exercise, Standing standing);
Score learner_score(const Learner *learner);
void print_score(Score score);

void print_exercise(const Exercise *exercise);
void print_exercise_list(const Learner *learner);
void print_lesson(const Exercise *exercise);

/* An exercise that starts from a broken program starts from its verdict: shows that. */
void print_starting_problem(const Learner *learner, const Exercise *exercise, FILE *stream,
                            unsigned most);

/* Not having started is a failure only where the exercise was asked for. */
Status verdict_status(VerdictState state, bool is_asked_for);

/* Reads --backend, which may be NULL. Says what is wrong if it is no backend. */
bool parse_backend(const char *name, Backend *backend);

#define BACKEND_OPTION(variable)                                                                \
    {                                                                                           \
        "backend", 0, 0, G_OPTION_ARG_STRING, variable, "auto, sim, or gpu to insist on a GPU", \
            "B"                                                                                 \
    }

#endif
