/* What is graded and how it counts: the instructor's course file. docs/teaching.md has the keys. */
#ifndef WARPSCHOOL_GRADE_ASSIGNMENT_H
#define WARPSCHOOL_GRADE_ASSIGNMENT_H

#include "judge/judge.h"

enum { GRADE_FORMAT = 1 }; /* of course files and of everything that grading stores */

/* Those of grades.csv that are not a part of the assignment. */
#define GRADES_COLUMNS WORDS("student", "id", "score", "max_score", "status", "late_days", "notes")

typedef struct {
    const Exercise *exercise;
    double points;
} Item;

/* Work that a person marks, such as a report. */
typedef struct {
    char *name;
    double points;
} Written;

typedef struct {
    char *path; /* of the course file, or NULL */
    char *title;
    bool has_title; /* of its own */
    char *seed;     /* or NULL */
    Course *course;
    Item *items;
    size_t count;
    double points; /* of the items */
    Written *written;
    size_t written_count;
    double weights[ASPECTS]; /* they sum to 1 */
    double late_penalty;     /* the share of the score that each day costs */
    GHashTable *late_days;   /* a folded name or id -> a double */
    gint64 due;              /* the last second on time, by the site's own clock; or 0 */
    bool uses_gpu;
} Assignment;

/* Either argument may be NULL. A list of exercises replaces the file's. */
Assignment *assignment_load(const char *path, const char *exercises, GError **error);
void assignment_free(Assignment *assignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assignment, assignment_free)

const Item *assignment_item(const Assignment *assignment, const char *name);
double assignment_total(const Assignment *assignment); /* with the written work */

#endif
