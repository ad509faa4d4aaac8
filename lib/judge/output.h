/* Whether what a program printed or wrote is what the solution did, as a person would judge it: the
 * same words, numbers that are near enough, and no regard to spacing or to how long things took. */
#ifndef WARPSCHOOL_JUDGE_OUTPUT_H
#define WARPSCHOOL_JUDGE_OUTPUT_H

#include "judge/course.h"

#define ANY_NUMBER "<any>" /* in expected text */

/* NULL if they agree; otherwise one line, such as "line 3 is ..., but should be ...". */
char *output_difference(GBytes *expected, GBytes *got, const OutputRules *rules);

/* What to expect of others, from three runs of the solution: two that should agree, and one whose
 * kernels did nothing. The last two may be NULL. */
GBytes *output_expectation(GBytes *first, GBytes *second, GBytes *idle, const OutputRules *rules);

/* ---- binary_output.c ---- */

bool is_netpbm(GBytes *file); /* a binary PGM or PPM */
char *binary_difference(GBytes *expected, GBytes *got, double tolerance);

/* Sums of terms with both signs come out near 0 by chance, with an error that is small only beside
 * their neighbours. This is the size of those; 0 if the numbers are few, or have one sign. It
 * changes the array, of double. */
double typical_size(GArray *numbers);

#endif
