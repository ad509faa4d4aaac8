/* Which of a student's files answer an exercise. Where that is in doubt, nothing is chosen: a
 * guess could grade the wrong file, and nobody would know. */
#ifndef WARPSCHOOL_GRADE_CHOICE_H
#define WARPSCHOOL_GRADE_CHOICE_H

#include "grade/assignment.h"
#include "grade/upload.h"

typedef struct {
    /* Where the answer's first file is, with the whole answer as its source. NULL if there is none,
     * or it is in doubt. */
    Found *file;
    bool is_in_doubt;
    char *note; /* the doubt, or what the file was preferred to; or NULL */

    /* Paths that may explain a failure, or NULL. */
    const char *rival;  /* another file that defines what the exercise calls */
    const char *stray;  /* a source that no exercise takes */
    const char *edited; /* a given file that the student has changed */
} Choice;

Choice choose_file(const GPtrArray *found, const Exercise *exercise, const Course *course);
void choice_clear(Choice *choice);

/* Why an answer that failed, first for this reason, may have been misjudged; or NULL. */
char *choice_second_thoughts(const Choice *choice, const Exercise *exercise, const char *reason,
                             const char *message, bool has_credit);

#endif
