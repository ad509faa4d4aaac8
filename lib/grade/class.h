/* Grades a class in three passes: queue each file that has no result, judge the queue, and write
 * the reports. The first and last read the submissions a student at a time. */
#ifndef WARPSCHOOL_GRADE_CLASS_H
#define WARPSCHOOL_GRADE_CLASS_H

#include "grade/publish.h"
#include "grade/workers.h"

typedef struct {
    const Assignment *assignment;
    const char *submissions, *out;
    const char *seed; /* or NULL for the one in the output folder */
    bool is_one_student, uses_slurm;
    const Sheet *sheet;     /* or NULL */
    const char *class_list; /* the instructor's roster, or NULL */
    WorkOptions work;
    GradeVisitor visit;
} ClassOptions;

bool class_grade(const ClassOptions *options, Totals *totals, GError **error);

#endif
