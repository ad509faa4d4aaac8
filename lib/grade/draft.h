/* Output is written in a hidden folder and then moved into place, so a full disk or a kill leaves
 * the last run's files as they were, or else a move that the next run finishes. */
#ifndef WARPSCHOOL_GRADE_DRAFT_H
#define WARPSCHOOL_GRADE_DRAFT_H

#include "grade/store.h"

#define MOVES_FILE "moved.txt"

/* Fails if publishing would replace a file that no earlier run made, or the submissions. */
bool draft_is_safe(const char *folder, const char *submissions, GError **error);

/* An empty folder to write in. */
char *draft_begin(const Store *store, GError **error);
bool draft_commit(const Store *store, GError **error);

/* Call it before reading the last run's output. */
bool draft_finish_move(const Store *store, GError **error);

#endif
