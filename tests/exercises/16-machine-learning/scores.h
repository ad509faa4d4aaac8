/* Scores that lie far apart, which overflow unless a running maximum keeps up with them. One large
 * product, of the first elements of a query and a key, moves a score by up to LARGEST_SHIFT. */
#ifndef WARPSCHOOL_TESTS_SCORES_H
#define WARPSCHOOL_TESTS_SCORES_H

#include "judge/suite.h"

enum { LARGEST_QUERY = 4, LARGEST_SHIFT = 460 };

static inline bool scores_are_shifted(void)
{
    return case_has("extreme") || case_has("scattered") || case_has("climbing");
}

/* Each query's shift is opposite to that of the one before. */
static inline void fill_queries(float *q, int count, int dim)
{
    fill_random(q, -LARGEST_QUERY, LARGEST_QUERY);
    for (int i = 0; scores_are_shifted() && i < count; i++)
        q[i * dim] = (float)((i % 2 ? -LARGEST_SHIFT : LARGEST_SHIFT) * sqrt(dim));
}

/* The first element of a key. */
static inline float share_of_shift(int key, int keys)
{
    if (case_has("scattered"))
        return (float)random_int(-2, 2) / 2 * (key < 40 ? 0.5F : 1);
    return case_has("climbing") ? 2.0F * (float)key / (float)keys - 1 : 1;
}

/* An error in a score is a relative error in its weight, and no value is larger than 1. */
static inline double mix_tolerance(int keys, int dim)
{
    double largest = (scores_are_shifted() ? LARGEST_SHIFT : 0) + LARGEST_QUERY * sqrt(dim);
    return 2 * sum_tolerance(dim, largest) + sum_tolerance(4 * keys, 1);
}

#endif
