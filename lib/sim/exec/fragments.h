/* Instructions that move a matrix between memory and the registers of a whole warp. */
#ifndef WARPSCHOOL_SIM_EXEC_FRAGMENTS_H
#define WARPSCHOOL_SIM_EXEC_FRAGMENTS_H

#include "sim/isa/fragment.h"

/* For both wmma handlers the data is a Fragment, and the mode is true if the fragment's rows are
 * the columns in memory. */
void run_wmma_load(Lanes *lanes, const Operands *operands);  /* d..., address, stride */
void run_wmma_store(Lanes *lanes, const Operands *operands); /* address, stride, a... */
void run_ldmatrix(Lanes *lanes, const Operands *operands);   /* d..., address; mode: transposes */
void run_stmatrix(Lanes *lanes, const Operands *operands);   /* a, tiles...; likewise */

#endif
