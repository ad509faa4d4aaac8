/* Why an index is out of bounds, as far as the arithmetic that made it shows. */
#ifndef WARPSCHOOL_SIM_EXEC_BAD_INDEX_H
#define WARPSCHOOL_SIM_EXEC_BAD_INDEX_H

#include "sim/exec/machine.h"

typedef struct {
    const SimSite *overflow;     /* whose result did not fit an int in this lane; or NULL */
    int64_t exact;               /* that result */
    const SimSite *scaled_pitch; /* that multiplies a multiple of the pitch by the access's size */
    bool multiplies;             /* in 32 bits, though the operands are no longer known */
} IndexCause;

/* For the address of a load, store or atomic. pitch may be 0. */
IndexCause index_cause(Warp *warp, const Op *access, uint32_t lane, uint32_t size, size_t pitch);

#endif
