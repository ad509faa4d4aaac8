/* All that earlier runs wrote about each student. An editor that had an output open during a
 * regrade saves the old values over the new, and they must not pass for a person's. */
#ifndef WARPSCHOOL_GRADE_HISTORY_H
#define WARPSCHOOL_GRADE_HISTORY_H

#include "grade/store.h"

/* Beside the columns of grades.csv. No exercise can have this name. */
#define HISTORY_FEEDBACK "feedback/"

#define HISTORY_FILE ".state/history.json" /* within the output folder */

/* Empty if there is none yet. */
json_t *history_load(const char *folder, GError **error);
bool history_save(const json_t *history, const char *folder, GError **error);

/* Takes in a run's students, as earlier_load() gives them. */
void history_add(json_t *history, json_t *students);

/* An object whose keys are the texts, or NULL. Each note and line of feedback is a text. */
json_t *history_of(const json_t *history, const char *label, const char *column);
bool history_has_points(const json_t *history, const char *label, const char *column,
                        double points);

#endif
