/* What a part's cases cost in all, held to the budgets and tiers of exercise.ini. The solution's
 * figures are recorded beside the cases, so a handout needs no solution to compare with, and every
 * machine compares with the same numbers. */
#ifndef WARPSCHOOL_JUDGE_FIGURES_H
#define WARPSCHOOL_JUDGE_FIGURES_H

/* A Metric of suite.h, named in either case; or -1. */
int figure_named(const char *name);

#endif
