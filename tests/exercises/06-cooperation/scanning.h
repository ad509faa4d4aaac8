/* The data of the scans across the whole device. */
#ifndef WARPSCHOOL_TESTS_SCANNING_H
#define WARPSCHOOL_TESTS_SCANNING_H

#include "basics.h"
#include "oracle.c"

/* The sums need all of an int's bits, yet no stretch of the array overflows one. */
static inline void leap_about(int *in, int n)
{
    for (int i = 0, sum = 0; i < n; sum += in[i++])
        in[i] = random_int(-INT32_MAX / 2, INT32_MAX / 2) - sum;
}

typedef struct {
    const int *sums;
    size_t count;
} Period;

/* Makes the input's period add up to zero. Its sums then repeat too, and never overflow. */
static inline Period scan_period(int *in)
{
    int count = (int)period(in), *sums = SCRATCH(int, "the sums of a period", count);
    scan_device(in, sums, count);
    in[count - 1] -= sums[count - 1];
    sums[count - 1] = 0;
    return (Period){sums, count};
}

static inline double sum_at(size_t i, const void *data)
{
    const Period *first = data;
    return first->sums[i % first->count];
}

static inline void call_scan(int *in, int *out, int n)
{
    if (case_has("extreme"))
        leap_about(in, n);
    Period first;
    if (case_is_sampled()) {
        first = scan_period(in);
        expect_each(out, sum_at, &first);
    } else {
        scan_device(in, out, n);
    }
    CALL(in, out, n);
}

static inline void spread_over_tiles(int n)
{
    const char *share_out = "Give each tile of the array a block of its own.";
    at_least(counted(GRID_BLOCKS), 2, share_out);
    spread_over_threads(n, "elements", 512, share_out);
}

#endif
