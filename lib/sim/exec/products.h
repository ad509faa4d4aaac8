/* An unrolled dot product, sum = fma(a[i], b[j], sum), run as one operation. The loads of each side
 * share a survey, so its two ends vouch for all of them. */
#ifndef WARPSCHOOL_SIM_EXEC_PRODUCTS_H
#define WARPSCHOOL_SIM_EXEC_PRODUCTS_H

#include "sim/program.h"

enum { MOST_PRODUCTS = 32 };

typedef struct {
    const Op *lowest, *highest;       /* by offset */
    SimEcho loads[MOST_PRODUCTS + 1]; /* one with no site ends them */
} Factors;

/* The data of the first load. */
typedef struct {
    uint32_t count;
    uint32_t start; /* the register that holds the sum so far */
    const Op *last; /* the fma that leaves the result */
    Factors sides[2];
} Products;

/* Runs op->inner if anything needs a closer look. */
Handler products_handler(VectorLevel level);

#endif
