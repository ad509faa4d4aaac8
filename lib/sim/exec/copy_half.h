/* The end of a store, for interpreted and compiled code alike. */
#ifndef WARPSCHOOL_SIM_EXEC_COPY_HALF_H
#define WARPSCHOOL_SIM_EXEC_COPY_HALF_H

#include "sim/lanes.h"

#include <string.h>

/* Puts the active lanes of one half side by side. `from` has size bytes for each of the LANES. */
ALWAYS_INLINE void copy_half(const Lanes *lanes, LaneMask active, uint32_t half, uint8_t *to,
                             size_t size, const uint8_t *from)
{
    LaneMask members = active >> half * HALF & (LaneMask)low_bits(HALF);
    from += size * half * HALF;
    if (members == low_bits(HALF)) {
        memcpy(to, from, HALF * size);
    } else if (size == 4 && members & (members - 1)) {
        /* Another host thread may own the idle lanes' places, so this has to be a masked store. */
        const uint32_t *on = lanes->on32 + (size_t)half * HALF;
        FOR_HALF (k)
            if (on[k])
                ((uint32_t *)to)[k] = ((const uint32_t *)from)[k];
    } else {
        FOR_LANES_IN (k, members)
            memcpy(to + k * size, from + k * size, size);
    }
}

#endif
