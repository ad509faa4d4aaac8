/* Hints: first about what the last verdict found, then the lesson's own. */
#ifndef WARPSCHOOL_HINTS_H
#define WARPSCHOOL_HINTS_H

#include "learner.h"

/* Shows one more than last time, and returns a Status. */
int print_next_hint(const Learner *learner, const Exercise *exercise);

#endif
