/* Starts a new exercise as a copy of templates/exercise, which is small and complete. */
#ifndef WARPSCHOOL_JUDGE_SCAFFOLD_H
#define WARPSCHOOL_JUDGE_SCAFFOLD_H

#include "base/process.h"
#include "judge/course.h"

/* Puts it last in its chapter, in the three trees under root, and returns the paths of its files.
 * No file is replaced, and a failure leaves none behind. */
GPtrArray *scaffold_exercise(const char *root, const char *chapter, const char *name,
                             const Context *context, GError **error);

/* Paths, but for the cases, which are command lines. Any but the first may be NULL. */
typedef struct {
    GStrv solutions, stubs; /* of the files that students edit, in the same order */
    GStrv given;
    GStrv cases, hidden;
    GStrv data;             /* that every case gets */
    GStrv settings, output; /* KEY=VALUE, for [exercise] and for [output] */
} ProgramPlan;

/* The same for a whole program, which is run on each case to learn what to expect. */
GPtrArray *scaffold_program(const char *root, const char *chapter, const char *name,
                            const ProgramPlan *plan, const Context *context, GError **error);

/* Whether an exercise could have these names, and its order if so. */
bool scaffold_place(const char *root, const char *chapter, const char *name, int *order,
                    GError **error);

/* The text of a file under templates/, with each of the blanks (a word, then what replaces it)
 * filled in. The blanks may be NULL. */
char *template_text(const char *path, const char *const *blanks, GError **error);

#endif
