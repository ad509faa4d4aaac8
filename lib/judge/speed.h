/* Answers' modelled times, at the sizes of their benchmarks. They decide no verdict. */
#ifndef WARPSCHOOL_JUDGE_SPEED_H
#define WARPSCHOOL_JUDGE_SPEED_H

#include "judge/judge.h"

/* An exercise's workload, as tests/bench/gpu/vendors.ini records it. */
typedef struct {
    char *vendor, *unit;
    GStrv cases;     /* "rows=1024 cols=1024"; the main one is first */
    double *rates;   /* the vendor's, for each */
    double *work;    /* bytes or operations, for each */
    bool runs_whole; /* the host's calls depend on results, so an estimate must run the kernels */
} Workload;

Workload *workload_of(const Exercise *exercise); /* or NULL */
void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/* The rate, in the workload's unit, of a case that takes one nanosecond. */
double workload_rate_at_1ns(const Workload *workload, guint case_number);

/* One call's time on an H100, from rehearsals alone unless the workload runs whole. 0 if the call
 * fails. */
double estimate_nanoseconds(const Exercise *exercise, const char *path, const char *sizes,
                            const JudgeOptions *options);

/* Where a passing answer's exercise has a workload, times it at the main case instead. */
void time_at_main_case(Verdict *verdict, const JudgeOptions *options);

/* The solution's time for the verdict's timed case; 0 if there is none. */
double reference_nanoseconds(const Verdict *verdict, const JudgeOptions *options);

char *speed_in_words(double speed); /* "as fast as the reference" */

#endif
