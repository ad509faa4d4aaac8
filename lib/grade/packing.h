/* The files of an exercise that students get. An instructor's folders may hold attempts and backups
 * under any name, so files go in by a list of what is needed, never by a list of what is secret. */
#ifndef WARPSCHOOL_GRADE_PACKING_H
#define WARPSCHOOL_GRADE_PACKING_H

#include "grade/bundle.h"
#include "judge/judge.h"

/* Fails if a student could not start from the stubs, or could never pass. */
bool exercise_is_fit_to_hand_out(const Exercise *exercise, const Context *context, GError **error);

/* Appends to the listing what it took, and what it left. */
bool pack_exercise(Bundle *bundle, const Exercise *exercise, GString *listing, GError **error);

/* What pack_exercise leaves and grading needs: the solution and the hidden cases. */
bool pack_secrets(Bundle *bundle, const Exercise *exercise, GError **error);

/* Where the student's copy of one of the exercise's files lies in a handout. */
char *handout_path(const Exercise *exercise, const char *name);

#endif
