/* The instructor's sheet, filled in. Only the cells of graded students change, and only those that
 * are empty or hold what we wrote. */
#ifndef WARPSCHOOL_GRADE_GRADEBOOK_H
#define WARPSCHOOL_GRADE_GRADEBOOK_H

#include "grade/ledger.h"
#include "grade/marks.h"

typedef struct {
    const Sheet *sheet;
    Ledger *ledger;
    Table *table;
    unsigned filled, kept; /* scores of ours, and a person's that differ from ours */
} Gradebook;

Gradebook *gradebook_open(const Sheet *sheet, const char *folder, Attention *attention,
                          GError **error);
void gradebook_free(Gradebook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradebook, gradebook_free)

/* Notes on the grade whatever was left as it was. */
void gradebook_fill(Gradebook *book, Grade *grade, const Assignment *assignment);

/* Lists marks of ours that stand in the rows of students with no work. */
void gradebook_check_absent(const Gradebook *book, const GPtrArray *absent, Attention *attention);

#endif
