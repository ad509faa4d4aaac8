/* The budget of kernels that make a few passes over each row of a matrix. */
#ifndef WARPSCHOOL_TESTS_ROW_BUDGETS_H
#define WARPSCHOOL_TESTS_ROW_BUDGETS_H

#include "basics.h"

static inline void rows_are_shared_by_lanes(Measure sectors, int rows, int cols)
{
    const char *advice = "Give each row a warp or a block, whose lanes read neighbouring columns.";
    at_most(per(sectors, rows * cols, "element"), 1, advice);
    spread_over_threads(rows, "rows", 0.25, advice);
}

#endif
