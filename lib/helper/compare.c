/* Comparisons. Each asks "is it near?", never "is it far?", since NaN answers no to both. */
#include "warpschool.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool ws_close(double got, double expected, WsTolerance tolerance)
{
    if (isinf(got) || isinf(expected))
        return got == expected;
    return fabs(got - expected) <= tolerance.absolute + tolerance.relative * fabs(expected);
}

static void note_mismatch(WsComparison *comparison, size_t index)
{
    if (comparison->mismatches++ == 0)
        comparison->first = index;
}

WsComparison ws_compare_floats(const float *got, const double *expected, size_t count,
                               WsTolerance tolerance)
{
    WsComparison comparison = {.first = count};
    for (size_t i = 0; i < count; i++)
        if (!ws_close(got[i], expected[i], tolerance))
            note_mismatch(&comparison, i);
    return comparison;
}

WsComparison ws_compare_exact(const void *got, const void *expected, size_t count,
                              size_t element_size)
{
    WsComparison comparison = {.first = count};
    const char *left = got, *right = expected;
    for (size_t i = 0; i < count; i++)
        if (memcmp(left + i * element_size, right + i * element_size, element_size) != 0)
            note_mismatch(&comparison, i);
    return comparison;
}

/* A term passes through at most `terms` roundings, each of which scales it by at most 1 + u. */
double ws_sum_error_bound(size_t terms, double magnitude)
{
    const double u = FLT_EPSILON / 2;
    return expm1((double)terms * log1p(u)) * magnitude;
}
