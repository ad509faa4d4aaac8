/* The budget of kernels that cut one long sum into parts, for different blocks. */
#ifndef WARPSCHOOL_TESTS_SPLITTING_H
#define WARPSCHOOL_TESTS_SPLITTING_H

#include "judge/suite.h"

/* Blocks count by how much they ran beside the busiest, so launching idle ones is no help. */
static inline void spread_over_blocks(int least, const char *advice)
{
    Measure blocks = counted(WARP_INSTRUCTIONS);
    blocks.value /= fmax(counted(BUSIEST_BLOCK).value, 1);
    blocks.what = "busy blocks";
    at_least(blocks, least, advice);
}

#endif
