/* An exercise is marked in parts, as a rule just one. The answer is built once, and each part is
 * then judged afresh, so that a hang in one costs nothing in another. */
#ifndef WARPSCHOOL_JUDGE_PARTS_H
#define WARPSCHOOL_JUDGE_PARTS_H

#include "judge/terms.h"
#include "judge/trial.h"

/* What a part's cases have cost so far. */
struct Tally {
    Measure totals[METRICS]; /* each has the line of the case that gave most */
    double largest[METRICS];
    /* Of a whole program. The second is a right output that the kernels took no part in. */
    bool has_device_work, has_host_work, has_launched;
};

/* ---- parts.c ---- */

/* Gives the judging, whose answer is built, its verdict. */
void judge_parts(Judging *whole);

/* Those of a suite's cases that are the part's, or else the part's own. */
GPtrArray *part_cases(Judging *judging, const char *const *suite_cases);

/* ---- figures.c ---- */

/* Whether it is compared with the solution. */
bool part_needs_figures(const Part *part);

/* The trial's counted run has just ended. */
void figures_add_case(Trial *trial);

void figures_record(Judging *judging);
void figures_hold_to_limits(Judging *judging);

/* The share of the part that its speed earns. Short of all, it complains. */
double figures_judge_speed(Judging *judging, double *ratio);

/* ---- program_cases.c ---- */

/* What run_suite is to a function. */
void run_program_cases(Judging *judging);

#endif
