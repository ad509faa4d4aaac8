/* Who wrote each cell of the gradebook, remembered from run to run: we may replace a mark of our
 * own, in an export or in our output, and never a person's. */
#ifndef WARPSCHOOL_GRADE_LEDGER_H
#define WARPSCHOOL_GRADE_LEDGER_H

#include "grade/attention.h"
#include "grade/sheet.h"
#include "grade/store.h"

typedef struct Ledger Ledger;

/* Takes in what was typed into the last gradebook.csv. The sheet must outlive it. */
Ledger *ledger_open(const Sheet *sheet, const char *folder, GError **error);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

/* Puts all that was ever typed into a copy of the sheet's table. */
void ledger_restore_typed(Ledger *ledger, Table *copy, Attention *attention);

/* Whether a cell of that copy holds something of a person's. */
bool ledger_is_theirs(const Ledger *ledger, const Table *copy, const Enrolled *student, int column);
bool ledger_has_filled(const Ledger *ledger); /* the sheet's column of grades, in an earlier run */
void ledger_note_ours(Ledger *ledger, const Enrolled *student, int column, const char *text);

/* Where a person has written round a comment of ours, puts the new one in its place. False if the
 * cell has none of ours word for word. */
bool ledger_refresh_comment(Ledger *ledger, Table *copy, const Enrolled *student,
                            const char *comment);

/* Whether two cells say the same, as 8 and 8.00 do. */
bool cells_agree(const char *a, const char *b);

/* Writes the copy as gradebook.csv, and the ledger, under a folder. */
bool ledger_save(Ledger *ledger, const Table *copy, const char *folder, GError **error);

/* Within the output folder. A run without a sheet sets gradebook.csv aside, edits and all. */
#define GRADEBOOK_FILE "gradebook.csv"
#define GRADEBOOK_AS_WRITTEN ".state/gradebook.csv"
#define GRADEBOOK_SET_ASIDE ".state/set-aside.csv"
#define LEDGER_FILE ".state/ledger.json"
#define GRADES_BEFORE_LEDGER ".state/grades-before-ledger.json" /* of release 1, which had none */

#endif
