/* Writes the output folder from the stored results. */
#ifndef WARPSCHOOL_GRADE_PUBLISH_H
#define WARPSCHOOL_GRADE_PUBLISH_H

#include "grade/cohort.h"

typedef struct {
    unsigned students, in_review, in_error, with_failures;
    unsigned notes[URGENCIES]; /* lines of attention.txt */
    unsigned filled, kept;     /* as in the Gradebook */
    unsigned returned;         /* files of feedback packed for the site */
    bool nvcc_differs;
} Totals;

typedef void (*GradeVisitor)(const Grade *grade, const Assignment *assignment);

bool publish(const Store *store, Cohort *cohort, GradeVisitor visit, Totals *totals,
             GError **error);

#endif
