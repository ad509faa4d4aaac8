/* overrides.csv: the instructor's decisions, which every run applies. docs/teaching.md has the
 * columns. */
#ifndef WARPSCHOOL_GRADE_OVERRIDES_H
#define WARPSCHOOL_GRADE_OVERRIDES_H

#include "grade/assignment.h"
#include "grade/attention.h"
#include "grade/roster.h"
#include "grade/table.h"

#define OVERRIDES_FILE "overrides.csv"
#define PART_TOTAL "score"
#define PART_LATE_DAYS "late_days"
#define PART_NOTES "notes"

typedef struct {
    char *student;
    char *part;       /* in lower case: an exercise, written work, or one of the three above */
    double mark, add; /* or NAN */
    bool is_excused;
    char *file;   /* or NULL */
    char *reason; /* of several lines only in a remark */
} Override;

/* The file, or only its header if there is none yet. */
Table *overrides_table(const char *path, GError **error);

/* A row that is there already moves to the end, where it has the last word. */
void overrides_append(Table *table, const char *student, const char *part, const char *mark,
                      const char *reason);

/* Of Override. */
GPtrArray *overrides_read(const Table *table, const Assignment *assignment, GError **error);

bool override_is_for(const Override *override, const char *part);

/* Whether it is only words for the student, on the work as a whole. */
bool override_is_remark(const Override *override);

/* Gives each student the overrides and the days under [late] that name them. One who handed in
 * nothing joins the class if an override does. */
void overrides_assign(const GPtrArray *overrides, const Assignment *assignment, Roster *roster,
                      Attention *attention);

/* Of Found: the files among which an exercise's answer is to be sought, or NULL if no override
 * says. A file that is not in the submission is sought on the disk, from the folder. */
GPtrArray *overrides_files(const Student *student, const GPtrArray *found,
                           const Assignment *assignment, const Item *item, const char *folder);

#endif
