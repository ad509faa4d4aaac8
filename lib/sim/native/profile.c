#include "sim/native/profile.h"

#include "sim/exec/access.h"
#include "sim/native/io.h"

enum { WIDEST_STEP = 1 << 20, RARELY = 8, VERY_RARELY = 64 };
#define ANY_STEP (UNEVEN - 1)

/* ANY_STEP if neither half of the warp has two lanes. */
static uint32_t find_step(const uint64_t addresses[LANES], LaneMask lanes)
{
    uint64_t step = ANY_STEP;
    for (uint32_t half = 0; half < LANES; half += HALF) {
        LaneMask members = lanes & (LaneMask)low_bits(HALF) << half;
        FOR_LANES_IN (lane, members & (members - 1)) {
            uint32_t first = first_lane(members);
            uint64_t distance = addresses[lane] - addresses[first];
            step = step == ANY_STEP ? distance / (lane - first) : step;
            if (step > WIDEST_STEP || distance != step * (lane - first))
                return UNEVEN;
        }
    }
    return (uint32_t)step;
}

/* Compiled code takes a whole half of the warp, so its idle lanes must lie in the object too. */
static bool halves_fit(const uint64_t offsets[LANES], LaneMask lanes, uint32_t step, uint64_t last)
{
    FOR_LANES_IN (lane, lanes)
        if (offsets[lane] < (uint64_t)(lane % HALF) * step ||
            offsets[lane] + (uint64_t)(HALF - 1 - lane % HALF) * step > last)
            return false;
    return true;
}

static void note_access(OpProfile *profile, Warp *warp, const Op *op)
{
    LaneMask lanes = warp->lanes.active;
    uint32_t size = access_size(op);
    uint64_t shift = op->space == PTX_SHARED ? SHARED_WINDOW : 0;
    uint64_t offsets[LANES];
    uint64_t base = 0;
    Place place;
    access_addresses(warp, op, op->destinations, offsets);
    if (!place_near(warp, offsets[first_lane(lanes)] + shift, &place, &base) ||
        place.object->on_heap || place.object->base.size < size) {
        profile->refusals++;
        return;
    }
    uint64_t last = place.object->base.size - size;
    for (uint32_t lane = 0; lane < LANES; lane++)
        offsets[lane] += shift - base;
    profile->refusals += !halves_fit(offsets, lanes, 0, last);
    profile->is_local |= place.lane_stride != 0;
    profile->is_observed |= worker_observes_loads(warp->worker, place.object);
    profile->needs_check |=
        profile->is_local || place.region->defined_prefix != place.region->size ||
        worker_watches_loads(warp->worker, place.object, op->flags & OP_CANNOT_RACE);

    uint32_t step = find_step(offsets, lanes);
    if (step < ANY_STEP && step != profile->step && profile->fits <= profile->misfits) {
        profile->step = step;
        profile->misfits += profile->fits;
        profile->fits = 0;
    }
    bool fits = (step == ANY_STEP || step == profile->step) && profile->step % size == 0;
    if (fits && !halves_fit(offsets, lanes, profile->step, last)) {
        fits = place.object->base.space == PTX_SHARED && profile->step * (HALF - 1) < OVERHANG &&
               last >= (uint64_t)(HALF - 1) * profile->step;
        profile->overhangs |= fits;
        profile->needs_check |= fits;
    }
    profile->misfits += !fits;
    profile->fits += fits && step != ANY_STEP;
}

void profile_note(OpProfile *profile, Warp *warp, const Op *op)
{
    profile->runs++;
    profile->partial_runs += warp->lanes.active != ALL_LANES;
    if (uses_survey(op))
        note_access(profile, warp, op);
}

bool profile_is_compilable(const OpProfile *profile)
{
    return profile->refusals * RARELY < profile->runs;
}

bool profile_is_whole_warp(const OpProfile *profile)
{
    return profile->partial_runs * VERY_RARELY < profile->runs;
}

uint32_t profile_step(const OpProfile *profile)
{
    return profile->misfits * RARELY < profile->runs && !profile->is_local ? profile->step : UNEVEN;
}
