/* What ptxas makes of one PTX instruction that stands alone. */
#ifndef WARPSCHOOL_CLOCK_OPCODES_H
#define WARPSCHOOL_CLOCK_OPCODES_H

#include "ptx/ptx.h"

/* Machine instructions: in all, and by the pipe that they need. */
typedef struct {
    float issue, fp32, fp64, half, alu, multiplier, special;
    float latency; /* cycles */
    float flops;   /* for each lane */
} Expansion;

Expansion opcode_expansion(const PtxInstruction *instruction);

/* Of an integer division whose divisor a loop does not change: its reciprocal is taken once. */
Expansion division_by_invariant(const PtxInstruction *instruction);

/* A warp's operations in an mma, wmma.mma or wgmma, or 0. *cost is the tensor cores' time for each,
 * where one on halves takes 1. */
double matrix_operations(const PtxInstruction *instruction, double *cost);

#endif
