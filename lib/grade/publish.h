/* Writes the output folder from the stored results. */
#ifndef WARPSCHOOL_GRADE_PUBLISH_H
#define WARPSCHOOL_GRADE_PUBLISH_H

#include "grade/sheet.h"

typedef struct {
    unsigned students, in_review, in_error, with_failures;
    unsigned notes; /* lines of attention.txt */
    bool nvcc_differs;
} Totals;

typedef void (*GradeVisitor)(const Grade *grade, const Assignment *assignment);

/* Fails if publishing would replace a file that no earlier run made, or the submissions. */
bool publish_is_safe(const char *folder, const char *submissions, GError **error);

/* The sheet may be NULL. */
bool publish(const Store *store, const Roster *roster, Sheet *sheet, GradeVisitor visit,
             Totals *totals, GError **error);

#endif
