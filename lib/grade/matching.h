/* Gives each submission its row of the sheet. A mark in the wrong row is worse than none, so
 * wherever the evidence disagrees the student is left in doubt. */
#ifndef WARPSCHOOL_GRADE_MATCHING_H
#define WARPSCHOOL_GRADE_MATCHING_H

#include "grade/roster.h"
#include "grade/sheet.h"

/* It also splits Moodle's groups, reads Moodle's lateness, and adds those who handed in nothing. */
void match_rows(const Sheet *sheet, Roster *roster);

/* From a status such as "Submitted for grading - 1 day 3 hours late". NAN if its unit is unknown.
 */
double moodle_days_late(const char *status);

#endif
