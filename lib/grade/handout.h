/* What an instructor gives out: the students' tarball, and an autograder for Gradescope. */
#ifndef WARPSCHOOL_GRADE_HANDOUT_H
#define WARPSCHOOL_GRADE_HANDOUT_H

#include "grade/assignment.h"

#define HANDOUT_FOLDER "warpschool-handout"

/* A .tar.gz of warpschool's source with only the assignment's exercises, and no answers. Appends to
 * the listing what it took of each exercise, and what it left. */
GBytes *handout_make(const Assignment *assignment, const Context *context, GString *listing,
                     GError **error);

/* A .zip that builds the handout and grades with it. It holds the seed, the solutions and the
 * hidden cases. */
GBytes *gradescope_make(const Assignment *assignment, const Context *context, GString *listing,
                        GError **error);

#endif
