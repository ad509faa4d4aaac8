/* The instructor's roster: who is behind each repository, group or submission. GitHub Classroom's
 * roster and Canvas's file of groups are read as they come. */
#ifndef WARPSCHOOL_GRADE_CLASSLIST_H
#define WARPSCHOOL_GRADE_CLASSLIST_H

#include "grade/roster.h"
#include "grade/table.h"

/* Names the students, and splits groups into their members. */
bool classlist_apply(Table *list, Roster *roster, GError **error);

#endif
