/* `warpschool bench` where there is no GPU: the model's times, beside the vendor's recorded ones.
 */
#ifndef WARPSCHOOL_ESTIMATES_H
#define WARPSCHOOL_ESTIMATES_H

#include "command.h"
#include "judge/course.h"

typedef struct {
    const Exercise *exercise;
    const char *role; /* "yours", "solution" or "tuned" */
    char *path;
    const char *needs_arch; /* or NULL */
} Contender;

/* One table for each size of the workload that the contenders share. */
Status print_estimates(const GArray *contenders, bool all_sizes);

#endif
