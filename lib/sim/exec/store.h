/* The quick way to store defined values at a valid place.
 */
#ifndef WARPSCHOOL_SIM_EXEC_STORE_H
#define WARPSCHOOL_SIM_EXEC_STORE_H

#include "sim/exec/access.h"
#include "sim/exec/copy_half.h"

#include <string.h>

/* All but the writing. The place has all the active lanes, and `from` has size bytes for each of
 * the LANES. */
ALWAYS_INLINE bool place_admit_store(Warp *warp, const Op *op, Place *place, uint32_t size,
                                     const uint8_t *from)
{
    if (place->object->base.space == PTX_GLOBAL && !place_prepare_write(warp, op, place, size))
        return false;
    place_announce(warp, op, place, SIM_STORE, size, from);
    place_define(warp, place, size);
    return true;
}

ALWAYS_INLINE void place_store(Warp *warp, const Op *op, Place *place, uint32_t size,
                               const uint8_t *from)
{
    warp->worker->changes++;
    if (!place_admit_store(warp, op, place, size, from))
        return;
    const Region *region = place->region;
    const MaskOrder *order = warp->worker->lane_order;
    if (place->step == size && (!order || place->is_dense)) {
        for (uint32_t half = 0; half < 2; half++)
            copy_half(&warp->lanes, place->lanes, half,
                      region->bytes + place_half_start(place, half), size, from);
    } else if (order || place->lane_stride) {
        FOR_LANES_ORDERED (lane, place->lanes, order)
            memcpy(region->bytes + place_offset(place, lane), from + (size_t)lane * size, size);
    } else {
        uint8_t *bytes = region->bytes;
        FOR_LANES_IN (lane, place->lanes)
            memcpy(bytes + place->offsets[lane], from + (size_t)lane * size, size);
    }
}

#endif
