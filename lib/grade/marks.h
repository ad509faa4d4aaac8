/* One student's grade, worked out from the submission and the stored results. */
#ifndef WARPSCHOOL_GRADE_MARKS_H
#define WARPSCHOOL_GRADE_MARKS_H

#include "grade/attention.h"
#include "grade/choice.h"
#include "grade/roster.h"
#include "grade/store.h"

typedef enum {
    MARK_PASSED,
    MARK_FAILED,
    MARK_NOT_STARTED,
    MARK_MISSING,
    MARK_BY_HAND, /* an override stands in for a verdict */
    /* These have no score, and nor does a student who has one of them. */
    MARK_REVIEW,  /* the instructor must look */
    MARK_ERROR,   /* the machine failed, or has not got to it yet */
    MARK_EXCUSED, /* only ever a whole grade */
} MarkState;

typedef struct {
    const Item *item;
    MarkState state;
    double score;
    double credit[ASPECTS];
    char *summary; /* one line; empty for a pass */
    Choice choice;
    char *key; /* NULL if there is nothing to judge */

    /* The rest are from the stored result, if there is one. */
    json_t *result;
    const char *feedback, *nvcc; /* or "" */
    const char *reason;          /* of the first problem, or "" */
    bool is_stock;               /* its PTX is the reference solution's */
} Mark;

typedef struct {
    const Student *student;
    GPtrArray *searches; /* the arrays of Found that the marks point into */
    Mark *marks;
    size_t count;
    GPtrArray *notes;  /* for the instructor */
    GArray *urgencies; /* of the notes */

    /* The rest are set by grade_in_full. */
    double *written; /* the points for each piece of written work, or NAN */
    MarkState worst;
    double score; /* after the late penalty */
    double late_days, late_cost;
    bool is_lateness_unknown, is_excused;
    GPtrArray *remarks; /* for the student: the overrides, with their reasons */
} Grade;

/* The exercises' marks, as judged. */
Grade *grade_student(const Store *store, const Student *student);
void grade_note(Grade *grade, Urgency urgency, const char *format, ...) G_GNUC_PRINTF(3, 4);
void grade_free(Grade *grade);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grade, grade_free)

bool has_score(MarkState state);
const char *mark_state_name(MarkState state);
const char *grade_status(const Grade *grade); /* "graded", "review", "error" or "excused" */

/* "vector_add: 6 of 10, failed: line 12: race: ..." */
char *mark_line(const Mark *mark);

double round_points(double points);

#endif
