/* All that is known of a class before any file is read: who is in it, their rows of the sheet, and
 * what people have decided or typed since the last run. */
#ifndef WARPSCHOOL_GRADE_COHORT_H
#define WARPSCHOOL_GRADE_COHORT_H

#include "grade/gradebook.h"

#define GRADES_AS_WRITTEN ".state/grades.json"

typedef struct {
    Roster *roster;
    Attention *attention;
    json_t *earlier;
    GPtrArray *overrides;
    Gradebook *gradebook; /* or NULL */
} Cohort;

/* Takes the roster. The instructor's list of the class and the sheet may be NULL. Edits to the last
 * run's output are moved to overrides.csv. */
Cohort *cohort_new(Roster *roster, const char *class_list, const Sheet *sheet, const Store *store,
                   GError **error);
void cohort_free(Cohort *cohort);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cohort, cohort_free)

#endif
