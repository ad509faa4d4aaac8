/* The gradebook that the instructor exported from a site: which it is, which column is meant, and
 * who is in each row. */
#ifndef WARPSCHOOL_GRADE_SHEET_H
#define WARPSCHOOL_GRADE_SHEET_H

#include "grade/assignment.h"
#include "grade/download.h"
#include "grade/names.h"
#include "grade/table.h"

typedef struct {
    guint row;
    char *id, *name; /* the name may be empty */
    Identity *identity;
} Enrolled;

typedef struct {
    Table *table; /* in the shape that the site takes back */
    Site site;
    int id_column, grade_column;
    int comment_column;  /* or NO_COLUMN */
    bool is_only_choice; /* nothing named the grade's column, but there is no other */
    double maximum;      /* to which scores are scaled */
    bool has_decimal_comma;
    GArray *students; /* of Enrolled */
} Sheet;

/* Takes the table. `column` is all or part of the header to fill in, or NULL to work it out. */
Sheet *sheet_new(Table *table, const char *column, const Assignment *assignment, GError **error);
Sheet *sheet_load(const char *path, const char *column, const Assignment *assignment,
                  GError **error);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Whether a column is for marks or comments, rather than the site's own. */
bool sheet_is_for_markers(const Sheet *sheet, int column);

#endif
