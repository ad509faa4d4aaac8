/* What an instructor gives out: the students' tarball, and an autograder for Gradescope. */
#ifndef WARPSCHOOL_GRADE_HANDOUT_H
#define WARPSCHOOL_GRADE_HANDOUT_H

#include "grade/assignment.h"

#define HANDOUT_FOLDER "warpschool-handout"

/* A .tar.gz of warpschool's source with only the assignment's exercises, and no answers. */
GBytes *handout_make(const Assignment *assignment, const Context *context, GError **error);

/* A .zip that builds the handout and grades with it. It holds the seed and the solutions. */
GBytes *gradescope_make(const Assignment *assignment, const Context *context, GError **error);

#endif
