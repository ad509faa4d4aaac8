/* How a passing answer's modelled time compares with the reference solution's, and the learner's
 * best so far. It decides nothing. */
#ifndef WARPSCHOOL_JUDGE_SPEED_H
#define WARPSCHOOL_JUDGE_SPEED_H

#include "judge/judge.h"

/* The solution's modelled time for the verdict's timed case; 0 if there is none. */
double reference_nanoseconds(const Verdict *verdict, const JudgeOptions *options);

char *speed_in_words(double speed); /* "as fast as the reference" */

#endif
