/* The data of the reductions. */
#ifndef WARPSCHOOL_TESTS_SUMMING_H
#define WARPSCHOOL_TESTS_SUMMING_H

#include "basics.h"
#include "oracle.c"

/* Quarters whose magnitudes total less than 2^22 add up exactly in any order, so even one lost
 * element shows. In the longest arrays, that leaves most elements zero. */
static inline void fill_with_quarters(float *in, int n)
{
    int room = (1 << 24) / n, gap = room ? 1 : n / (1 << 23) + 1;
    int largest = (int)fmin(fmax(room, 1), 32), length = (int)period(in);
    bool is_signed = case_has("signed");
    for (int i = 0; i < length; i++)
        in[i] = i % gap ? 0 : (float)random_int(is_signed ? -largest : 1, largest) / 4;
}

static inline float total_of(const float *in, int n)
{
    int length = (int)period(in), repeats = n / length;
    return (float)(repeats * sum(in, length) + sum(in, n % length));
}

#endif
