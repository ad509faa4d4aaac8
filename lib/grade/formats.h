/* The files that report a class. Each is written a student at a time, so that none is held in
 * memory, and says nothing of when or where it was made, so that two runs can be compared. */
#ifndef WARPSCHOOL_GRADE_FORMATS_H
#define WARPSCHOOL_GRADE_FORMATS_H

#include "grade/marks.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    const Store *store;
    unsigned students; /* written so far */
    void *state;       /* the format's own */
} Report;

typedef struct {
    const char *name;
    void (*begin)(Report *report);
    void (*add)(Report *report, const Grade *grade);
    void (*end)(Report *report);                     /* or NULL */
    bool (*is_wanted)(const Assignment *assignment); /* NULL if it always is */
} Format;

extern const Format csv_format, json_format, junit_format, overview_format;
extern const Format parts_format, leaderboard_format;

/* One field of a CSV file, which no spreadsheet will take for a formula. */
void print_cell(FILE *out, const char *text);

#define REMARKS_HEADING "From the marker:"

/* What the student may read: it has none of the notes for the instructor. */
char *feedback_text(const Grade *grade, const Assignment *assignment);
char *feedback_total(const Grade *grade, const Assignment *assignment);

/* A failure's findings, indented so that no text of the student's can pose as one of our lines. */
char *feedback_details(const Mark *mark);

#endif
