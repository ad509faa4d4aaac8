/* mbarrier objects, for the operations that report to them. */
#ifndef WARPSCHOOL_SIM_EXEC_MBARRIER_H
#define WARPSCHOOL_SIM_EXEC_MBARRIER_H

#include "sim/exec/machine.h"

typedef struct {
    uint8_t *state; /* its eight bytes of shared memory */
    Block *owner;
    uint64_t key; /* names it within its cluster */
} MbarrierPlace;

/* False after a finding. */
bool mbarrier_find(Warp *warp, const Op *op, PtxSpace space, uint64_t address, uint32_t lane,
                   MbarrierPlace *found);

/* An operation that the lane issued has delivered this many bytes. */
void mbarrier_deliver(Warp *warp, const Op *op, const MbarrierPlace *place, uint32_t lane,
                      uint32_t bytes);

/* For a cluster that can never go on: says why, if an mbarrier is the reason. */
bool mbarrier_report_hang(const Block *block);

#endif
