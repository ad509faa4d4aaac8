/* The heap that kernels allocate from. */
#ifndef WARPSCHOOL_SIM_EXEC_HEAP_H
#define WARPSCHOOL_SIM_EXEC_HEAP_H

#include "sim/exec/machine.h"

uint64_t heap_allocate(Warp *warp, const Op *op, size_t size); /* 0 if there is no room */
void heap_free(Warp *warp, const Op *op, uint32_t lane, uint64_t address);

#endif
