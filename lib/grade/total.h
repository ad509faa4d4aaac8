/* From the exercises' marks to a student's score: overrides, written work and lateness. */
#ifndef WARPSCHOOL_GRADE_TOTAL_H
#define WARPSCHOOL_GRADE_TOTAL_H

#include "grade/marks.h"

Grade *grade_in_full(const Store *store, const Student *student);

#endif
