/* What the two products from ldmatrix and mma share. */
#ifndef WARPSCHOOL_TESTS_FRAGMENTS_H
#define WARPSCHOOL_TESTS_FRAGMENTS_H

#include "12-tensor-cores/tensor_cores.h"

#define FRAGMENT_CASES                                                                    \
    "m=20 n=24 k=72", "m=1 n=8 k=8", "m=129..150 n=8..24/8 k=8", "m=3 n=264..288/8 k=16", \
        "m=9 n=16 k=328..376/8", LARGE("m=300 n=520 k=136"), LARGE("m=8 n=8 k=8192"),     \
        LARGEST_PRODUCTS(8)

#define SWIZZLE_ADVICE \
    "Keep piece p of row r at p ^ (r % 8), both when you fill a tile and when you read it."

static inline void comes_through_ldmatrix(const Half *a, const Half *bt, const Half *c,
                                          double terms)
{
    const char *advice = "Load the fragments of both a and bt with ldmatrix.";
    multiplies_on_tensor_cores(c, terms);
    must_pass_through(c, a, "ldmatrix", advice);
    must_pass_through(c, bt, "ldmatrix", advice);
}

#endif
