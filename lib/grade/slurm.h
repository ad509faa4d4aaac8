/* Spreads the queue over a Slurm job array. Each task is this program again, judging a list of
 * keys into the same output folder, so there is nothing to merge. */
#ifndef WARPSCHOOL_GRADE_SLURM_H
#define WARPSCHOOL_GRADE_SLURM_H

#include "grade/workers.h"

/* Waits for the array, and submits whatever it left undone again, a few times. */
bool slurm_judge(const Store *store, const GPtrArray *keys, const WorkOptions *options,
                 GError **error);

/* One task of the array: `list` is the file that holds its keys. */
bool slurm_task(const Store *store, const char *list, const WorkOptions *options, GError **error);

#endif
