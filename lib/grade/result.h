/* A verdict as it is stored. Students read what is in it, so of a hidden part it keeps only how
 * many cases were right. */
#ifndef WARPSCHOOL_GRADE_RESULT_H
#define WARPSCHOOL_GRADE_RESULT_H

#include "grade/assignment.h"

json_t *result_of(const Verdict *verdict, const char *nvcc, bool is_stock);

/* Its problems and its note, cut to a length that a person will read. */
char *feedback_of(const Verdict *verdict, bool shows_hidden);

/* Reads the credit of a result, or of one of its parts, and weighs it: from 0 to 1. */
double result_share(const json_t *result, const Assignment *assignment, double credit[ASPECTS]);

#endif
