/* For exercises that say who is to write the kernels: the learner, or CUB and Thrust. */
#ifndef WARPSCHOOL_TESTS_WHOSE_KERNELS_H
#define WARPSCHOOL_TESTS_WHOSE_KERNELS_H

#include "judge/suite.h"

static inline Measure launches_by(bool library)
{
    size_t count;
    const Operation *log = operations(&count);
    Measure launches = {.what = library ? "launches of a library's kernels"
                                        : "launches of kernels of your own"};
    for (const Operation *op = log; op < log + count; op++)
        if (op->kind == OP_LAUNCH && op->is_library == library)
            launches = (Measure){launches.value + 1, launches.what, op->file, op->line};
    return launches;
}

#endif
