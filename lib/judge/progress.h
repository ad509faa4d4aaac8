/* What a workspace remembers: each exercise's last verdict, and how many hints have been shown. A
 * verdict is kept with a digest of what it was about, so it is never stale. Each record is a file
 * of its own that is replaced in one step, so a kill or a second run cannot damage it. */
#ifndef WARPSCHOOL_JUDGE_PROGRESS_H
#define WARPSCHOOL_JUDGE_PROGRESS_H

#include "judge/judge.h"

typedef struct {
    VerdictState state;
    double score; /* from 0 to 1 */
} Standing;

/* False if the learner's file, as it is now, has yet to be judged. */
bool progress_recall(const Course *course, const Exercise *exercise, Standing *standing);

/* Judges the learner's file, and remembers the verdict if it can. */
Verdict *progress_judge(const Course *course, const Exercise *exercise,
                        const JudgeOptions *options);

int progress_hints_shown(const Course *course, const Exercise *exercise);
bool progress_set_hints_shown(const Course *course, const Exercise *exercise, int count,
                              GError **error);

#endif
