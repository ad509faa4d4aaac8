/* What an exercise.ini may say beyond one function under one suite: a whole program, several files,
 * parts that are marked separately, hidden cases, budgets and speed. docs/assignments.md has the
 * keys. */
#ifndef WARPSCHOOL_JUDGE_TERMS_H
#define WARPSCHOOL_JUDGE_TERMS_H

#include "judge/course.h"

/* In a handout: the points and weights of the course file that it was made from. */
#define POINTS_FILE "reference/points.ini"

/* In a handout's reference folder: the given files as they were given. */
#define GIVEN_COPIES "given"

/* In a part's folder: cases for the exercise's suite, a line each; or a whole suite. */
#define PART_CASES "cases.txt"
#define PART_SUITE "suite.c"

/* A limit on a figure of figures.h, over all of a part's cases. */
typedef struct {
    int figure;
    double bound;
    bool is_upper, is_relative; /* to the solution's figure */
} Limit;

typedef struct {
    double ratio; /* to the solution's cost, at most */
    double share; /* of the part's points */
} Tier;

struct Part {
    char *name;   /* empty if the exercise has no other */
    char *folder; /* REFERENCE/cases/NAME: all that is its own, and so all that hiding it hides */
    char *entry;
    double share;           /* of the exercise's points */
    const char *visibility; /* in Gradescope's words */
    GArray *limits;         /* of Limit */
    GArray *speed;          /* the figures whose sum is its cost; empty unless it marks speed */
    GArray *tiers;          /* of Tier, the best first */
};

/* Takes its keys out of the file. The exercise's entry and points are already read. */
bool terms_read(Exercise *exercise, GKeyFile *ini, GError **error);
void terms_free(Exercise *exercise);

/* Adds all that the terms make a verdict depend on. */
void terms_checksum(GChecksum *sum, const Exercise *exercise);

bool part_is_hidden(const Part *part);

/* A hidden part whose cases this copy of the course lacks, as a handout does. */
bool part_is_absent(const Part *part);

/* The library is "cub", "thrust", "cublas" or "cufft". */
bool exercise_allows(const Exercise *exercise, const char *library);

#endif
