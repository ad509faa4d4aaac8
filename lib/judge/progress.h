/* What a workspace remembers: each exercise's last verdict, and how many hints have been shown. A
 * verdict is kept with a digest of what it was about, so it is never stale. Each record is a file
 * of its own that is replaced in one step, so a kill or a second run cannot damage it. */
#ifndef WARPSCHOOL_JUDGE_PROGRESS_H
#define WARPSCHOOL_JUDGE_PROGRESS_H

#include "judge/judge.h"

typedef struct {
    VerdictState state;
    double score;      /* from 0 to 1 */
    const char *topic; /* of its first problem, or NULL */
} Standing;

/* False if the learner's file, as it is now, has yet to be judged. */
bool progress_recall(const Course *course, const Exercise *exercise, Standing *standing);

Standing verdict_standing(const Verdict *verdict);

/* Judges the learner's file, and remembers the verdict if it can. If the same file passed earlier
 * tests and fails these, the verdict's note is LOST_PASS. */
#define LOST_PASS \
    "you have not changed this file since it passed, but the tests have become stricter"
Verdict *progress_judge(const Course *course, const Exercise *exercise,
                        const JudgeOptions *options);

/* The highest Verdict.speed of any pass, or 0. */
double progress_best_speed(const Course *course, const Exercise *exercise);

/* Of those about a topic; for NULL, of the lesson's. */
int progress_hints_shown(const Course *course, const Exercise *exercise, const char *topic);
bool progress_set_hints_shown(const Course *course, const Exercise *exercise, const char *topic,
                              int count, GError **error);

#endif
