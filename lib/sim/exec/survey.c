#include "sim/exec/survey.h"

#include "sim/exec/access.h"

/* No object is larger, so lanes that are further apart do not share one. */
#define FURTHEST INT64_C(0x7fffffff)

ALWAYS_INLINE uint64_t address_in(const void *reg, uint32_t lane, bool narrow)
{
    return narrow ? ((const uint32_t *)reg)[lane] : ((const uint64_t *)reg)[lane];
}

/* A whole warp whose halves each rise in equal steps: rows of a tile, a column, or one address. */
ALWAYS_INLINE bool measure_even(const void *reg, bool narrow, Survey *survey)
{
    uint64_t leader = address_in(reg, 0, narrow);
    uint64_t step = address_in(reg, 1, narrow) - leader;
    uint64_t upper = address_in(reg, HALF, narrow) - leader;
    if ((step | upper) > FURTHEST / LANES)
        return false;
    uint32_t narrow_misses = 0;
    uint64_t wide_misses = 0;
    FOR_LANES (lane) {
        uint32_t distance =
            (uint32_t)lane % HALF * (uint32_t)step + (lane < HALF ? 0 : (uint32_t)upper);
        survey->distances[lane] = distance;
        if (narrow)
            narrow_misses |= ((const uint32_t *)reg)[lane] ^ ((uint32_t)leader + distance);
        else
            wide_misses |= ((const uint64_t *)reg)[lane] ^ (leader + distance);
    }
    survey->step = (uint32_t)step;
    survey->dense_step = upper == HALF * step ? (uint32_t)step : UNEVEN;
    survey->spread = (uint32_t)(step | upper);
    survey->reach = (uint32_t)(upper + (HALF - 1) * step);
    return !(narrow ? narrow_misses : wide_misses);
}

/* Any lanes, in any order. Moves lowest from the first of them to the lowest. */
ALWAYS_INLINE bool measure_uneven(const Lanes *lanes, const void *reg, bool narrow, uint32_t size,
                                  Survey *survey)
{
    uint32_t first = first_lane(lanes->active);
    uint64_t leader = address_in(reg, first, narrow);
    int32_t least = 0;
    int32_t most = 0;
    uint32_t spread = 0;
    uint32_t far = 0;
    uint32_t gaps = 0;
    FOR_LANES (lane) {
        uint64_t apart = address_in(reg, (uint32_t)lane, narrow) - leader;
        uint32_t on = lanes->on32[lane];
        int32_t distance = (int32_t)((uint32_t)apart & on);
        far |= narrow ? 0 : (uint32_t)((apart + FURTHEST + 1) >> 32) & on;
        gaps |= ((uint32_t)distance ^ ((uint32_t)lane - first) * size) & on;
        spread |= (uint32_t)distance;
        least = MIN(least, distance);
        most = MAX(most, distance);
        survey->distances[lane] = (uint32_t)distance;
    }
    FOR_LANES (lane)
        survey->distances[lane] = (survey->distances[lane] - (uint32_t)least) & lanes->on32[lane];
    survey->lowest += least;
    survey->step = UNEVEN;
    survey->dense_step = gaps ? UNEVEN : size;
    survey->spread = spread;
    survey->reach = (uint32_t)most - (uint32_t)least;
    return !far;
}

ALWAYS_INLINE void take(Lanes *lanes, const Op *op, bool narrow, Survey *survey)
{
    Warp *warp = WARP_OF(lanes);
    const void *reg = lanes32(lanes, op->operands.at[op->destinations]);
    uint64_t address = address_in(reg, first_lane(lanes->active), narrow) + (uint64_t)op->offset;
    address =
        (narrow ? (uint32_t)address : address) + (op->space == PTX_SHARED ? SHARED_WINDOW : 0);
    Place place;
    uint64_t base = 0;
    survey->room = 0;
    if (!place_near(warp, address, &place, &base) || !place.region->bytes ||
        !space_admits(op->space, place.object->base.space))
        return;
    survey->lowest = (int64_t)(address - base) - op->offset;
    if (!(lanes->active == ALL_LANES && measure_even(reg, narrow, survey)) &&
        !measure_uneven(lanes, reg, narrow, op->element * (op_operand_count(op) - 1), survey))
        return;
    survey->room = (int64_t)MIN(place.object->base.size, REACHABLE_BYTES) - survey->reach;
    survey->bytes = place.region->bytes + place.start;
    survey->region = place.region;
    survey->object = place.object;
    survey->start = place.start;
    survey->lane_stride = place.lane_stride;
    survey->is_watched = worker_watches_loads(warp->worker, place.object, false);
    survey->is_watched_for_more = worker_watches_loads(warp->worker, place.object, true);
    if (place.lane_stride) {
        survey->step = survey->dense_step = UNEVEN;
        survey->reach += place.start + (LANES - 1) * place.lane_stride;
    }
}

VECTORISED(take_survey, (Lanes * lanes, const Op *op, Survey *survey), (lanes, op, survey))
{
    if (op->bits[op->destinations] <= 32)
        take(lanes, op, true, survey);
    else
        take(lanes, op, false, survey);
}

TakeSurvey survey_taker(VectorLevel level)
{
    return take_survey[level];
}
