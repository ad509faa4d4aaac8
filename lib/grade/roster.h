/* Who handed in what, read from the names in a folder of submissions. */
#ifndef WARPSCHOOL_GRADE_ROSTER_H
#define WARPSCHOOL_GRADE_ROSTER_H

#include "grade/upload.h"

typedef struct {
    char *name; /* unique in the class, and safe as a file name */
    char *id;   /* Canvas's user or Moodle's participant; empty if there is none */
    bool is_late;
    GPtrArray *uploads; /* of Upload */
} Student;

typedef struct {
    GPtrArray *students; /* in the order of their files' names */
    GPtrArray *strays;   /* the names of files that are nobody's */
} Roster;

/* A folder or an archive for each student, or Canvas's or Moodle's names. The entry with the path
 * `ignored` is passed over. */
Roster *roster_read(const char *folder, const char *ignored, GError **error);

/* A class of one, from a folder, an archive or a single file. */
Roster *roster_of_one(const char *path, GError **error);

void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

/* The folder itself, or the one folder that an archive has wrapped the whole class in. */
char *roster_unwrap(const char *folder);

#endif
