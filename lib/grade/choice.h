/* Which of a student's files answers an exercise. Where that is in doubt, nothing is chosen: a
 * guess could grade the wrong file, and nobody would know. */
#ifndef WARPSCHOOL_GRADE_CHOICE_H
#define WARPSCHOOL_GRADE_CHOICE_H

#include "grade/upload.h"
#include "judge/course.h"

typedef struct {
    const Found *file; /* NULL if there is none, or it is in doubt */
    bool is_in_doubt;
    char *note; /* the doubt, or what the file was preferred to; or NULL */
} Choice;

Choice choose_file(const GPtrArray *found, const Exercise *exercise);

#endif
