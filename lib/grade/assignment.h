/* What is graded and how it counts: the instructor's course file. docs/teaching.md has the keys. */
#ifndef WARPSCHOOL_GRADE_ASSIGNMENT_H
#define WARPSCHOOL_GRADE_ASSIGNMENT_H

#include "judge/judge.h"

enum { GRADE_FORMAT = 1 }; /* of course files and of everything that grading stores */

#define ASPECT_KEYS WORDS("value", "safety", "technique")

typedef struct {
    const Exercise *exercise;
    double points;
} Item;

typedef struct {
    char *path; /* of the course file, or NULL */
    char *title;
    char *seed; /* or NULL */
    Course *course;
    Item *items;
    size_t count;
    double points;
    double weights[ASPECTS]; /* they sum to 1 */
    double late_penalty;     /* the share of the score that each day costs */
    GHashTable *late_days;   /* a folded name or id -> a double */
    bool uses_gpu;
} Assignment;

/* Either argument may be NULL. A list of exercises replaces the file's. */
Assignment *assignment_load(const char *path, const char *exercises, GError **error);
void assignment_free(Assignment *assignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assignment, assignment_free)

const Item *assignment_item(const Assignment *assignment, const char *name);

#endif
