/* The marks of an exercise's parts, as they were judged: before any override or late penalty. */
#ifndef WARPSCHOOL_GRADE_PART_MARKS_H
#define WARPSCHOOL_GRADE_PART_MARKS_H

#include "grade/marks.h"

/* For grades.json. Empty unless the exercise names its parts, and they were run and have a score.
 */
json_t *part_marks(const Mark *mark, const Assignment *assignment);

/* The same for a student, an indented line each. */
char *part_lines(const Mark *mark, const Assignment *assignment);

#endif
