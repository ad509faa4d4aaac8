/* A student, or a group that handed in one piece of work. */
#ifndef WARPSCHOOL_GRADE_STUDENT_H
#define WARPSCHOOL_GRADE_STUDENT_H

#include "grade/download.h"
#include "grade/names.h"

typedef struct Student Student;
struct Student {
    char *name;     /* unique in the class, and safe as a file name */
    char *spelling; /* the name as it came */
    char *id;       /* the site's; empty if there is none */
    Site site;
    Identity *identity;
    GPtrArray *uploads;   /* of Upload */
    const Student *group; /* whose work this member shares, or NULL */
    bool is_group;

    char *listed_as; /* the identifier in the instructor's roster, or NULL */
    guint row;       /* of the sheet; 0 if there is none */

    double late_days; /* NAN if the site says something that cannot be read */
    gint64 time;      /* of the last upload; 0 if the site gives none, and -1 if it is unreadable */
    GPtrArray *overrides; /* borrowed, in the order in which they apply */

    char *doubt;   /* why there can be no score until the instructor decides; or NULL */
    char *warning; /* or NULL */
};

Student *student_new(const char *name, const char *id, Site site);
Student *student_new_member(const Student *group, const char *name, const char *id);
void student_free(void *data);

void student_rename(Student *student, const char *name);
void student_add_upload(Student *student, const char *path, const char *name);

/* The first doubt stands. */
void student_doubt(Student *student, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "Jane Doe (48213)": it stays the same from run to run, and tells namesakes apart. */
char *student_label(const char *name, const char *id);

#endif
