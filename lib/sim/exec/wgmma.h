/* wgmma.mma_async: four warps multiply 64 rows, 16 each, by up to 256 columns. */
#ifndef WARPSCHOOL_SIM_EXEC_WGMMA_H
#define WARPSCHOOL_SIM_EXEC_WGMMA_H

#include "sim/isa/tensor_core.h"

/* Sets of registers that hold sums are numbered from 1, so that a use before the wait is found. */
enum { SUM_SETS = 64 };

/* The operation's data. Its results are the sums, and its sources these. */
enum {
    WGMMA_B,
    WGMMA_KEEPS_SUMS,
    WGMMA_A /* a descriptor or four registers; then the sums, and any metadata */
};

typedef struct {
    uint32_t columns;
    FactorForm a, b;
    SumForm sum;
    bool is_a_in_registers, is_a_transposed, is_b_transposed;
    bool is_sparse;
    uint32_t selector; /* of the metadata */
    uint64_t sum_sets; /* a bit for each */
} WgmmaForm;

void run_wgmma(Lanes *lanes, const Operands *operands);
void run_wgmma_fence(Lanes *lanes, const Operands *operands);
void run_use_sums(Lanes *lanes, const Operands *operands); /* mode: a bit for each set */

#endif
