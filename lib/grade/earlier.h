/* What the last run wrote. Against it, a person's edits to grades.csv and the feedback show, and so
 * do the marks that a regrade moves. */
#ifndef WARPSCHOOL_GRADE_EARLIER_H
#define WARPSCHOOL_GRADE_EARLIER_H

#include "grade/marks.h"
#include "grade/table.h"

/* The students of its grades.json, by student_label(). Empty before the first run. */
json_t *earlier_load(const char *path);

/* Adds to the overrides what was typed into the folder's grades.csv and feedback. */
bool earlier_adopt_edits(json_t *earlier, const char *folder, Table *overrides,
                         Attention *attention, GError **error);

/* Each student is compared once. Those left at the end have gone. */
void earlier_compare(json_t *earlier, const Grade *grade, const Assignment *assignment,
                     Attention *attention);
void earlier_list_gone(json_t *earlier, Attention *attention);

#endif
