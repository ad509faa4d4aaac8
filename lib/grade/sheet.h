/* The instructor's own export from Canvas or Moodle, filled in. Only the cells of graded students
 * change, so the headers stay in whatever language the site wants back. */
#ifndef WARPSCHOOL_GRADE_SHEET_H
#define WARPSCHOOL_GRADE_SHEET_H

#include "grade/marks.h"

#include <stdio.h>

typedef struct Sheet Sheet;

/* `column` is all or part of the header to fill in, or NULL to work it out. */
Sheet *sheet_load(const char *path, const char *column, const Assignment *assignment,
                  GError **error);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* The sheet's own full marks, to which scores are scaled. */
double sheet_maximum(const Sheet *sheet);
unsigned sheet_scores(const Sheet *sheet); /* filled in so far */

/* False unless exactly one row is the student's, and no other student has taken it. */
bool sheet_fill(Sheet *sheet, const Grade *grade);
void sheet_print(const Sheet *sheet, FILE *out);

#endif
