/* The quick way to store defined values at a valid place, for interpreted and compiled code alike.
 */
#ifndef WARPSCHOOL_SIM_EXEC_STORE_H
#define WARPSCHOOL_SIM_EXEC_STORE_H

#include "sim/exec/access.h"

#include <string.h>

ALWAYS_INLINE void store_half(const Lanes *lanes, uint32_t half, uint8_t *to, uint32_t size,
                              const uint8_t *from)
{
    LaneMask members = lanes->active >> half & (LaneMask)low_bits(HALF);
    if (members == low_bits(HALF)) {
        memcpy(to, from, (size_t)HALF * size);
    } else if (size == 4) {
        /* Another host thread may own the idle lanes' places, so this has to be a masked store. */
        FOR_HALF (k)
            if (lanes->on32[half + (uint32_t)k])
                ((uint32_t *)to)[k] = ((const uint32_t *)from)[k];
    } else {
        FOR_LANES_IN (k, members)
            memcpy(to + (size_t)k * size, from + (size_t)k * size, size);
    }
}

/* The place has all the active lanes, and `from` has size bytes for each of the LANES. */
ALWAYS_INLINE void place_store(Warp *warp, const Op *op, Place *place, uint32_t size,
                               const uint8_t *from)
{
    warp->worker->changes++;
    if (place->object->base.space == PTX_GLOBAL && !place_prepare_write(warp, op, place, size))
        return;
    place_announce(warp, op, place, SIM_STORE, size, from);
    const Region *region = place->region;
    if (region->defined_prefix != region->size)
        place_define(warp, place, size);

    const MaskOrder *order = warp->worker->lane_order;
    if (place->step == size && (!order || place->is_dense)) {
        for (uint32_t half = 0; half < LANES; half += HALF) {
            LaneMask members = place->lanes >> half & (LaneMask)low_bits(HALF);
            uint32_t first = members ? first_lane(members) : 0;
            if (members)
                store_half(&warp->lanes, half,
                           region->bytes + place->offsets[half + first] - (size_t)first * size,
                           size, from + (size_t)half * size);
        }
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
