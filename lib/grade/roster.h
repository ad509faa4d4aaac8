/* Who handed in what, read from the names in a folder of submissions. */
#ifndef WARPSCHOOL_GRADE_ROSTER_H
#define WARPSCHOOL_GRADE_ROSTER_H

#include "grade/student.h"
#include "grade/upload.h"

typedef struct {
    GPtrArray *students; /* in the order of their files' names */
    GPtrArray *groups;   /* whose members are among the students */
    GPtrArray *absent;   /* in the sheet or the instructor's roster, but with no work */
    GPtrArray *strays;   /* the names of files that are nobody's */
} Roster;

/* A folder or an archive for each student, or a site's names. The entry with the path `ignored` is
 * passed over. */
Roster *roster_read(const char *folder, const char *ignored, GError **error);

/* A class of one, from a folder, an archive or a single file. */
Roster *roster_of_one(const char *path, GError **error);

Roster *roster_new(void);
void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

/* The folder itself, or the one folder that an archive has wrapped the whole class in. */
char *roster_unwrap(const char *folder);

/* Makes the student at the index a group, and puts its members, of whom there are some, there. */
void roster_split_group(Roster *roster, guint index, const GPtrArray *members);

/* Once everybody is known. */
void roster_make_names_unique(Roster *roster);

/* Whom an instructor means by a name, an id, a login or a label: one student, absent or not, or a
 * group and its members, or nobody. If it is unclear, that is set, and all who may be meant are
 * returned. */
GPtrArray *roster_find(const Roster *roster, const char *text, bool *is_unclear);

#endif
