#include "sim/exec/products.h"

#include "sim/exec/access.h"
#include "sim/isa/number.h"

/* Whether the observers are content to hear of these loads all at once. */
ALWAYS_INLINE bool skim(Warp *warp, const Survey *survey, const Factors *side, uint32_t count)
{
    if (!survey->is_watched)
        return true;
    Place place;
    place_from_survey(&warp->lanes, survey, side->lowest, sizeof(float), &place);
    SimAccess access = place_access(warp, side->lowest, &place, SIM_LOAD, sizeof(float), NULL);
    SimEchoes echoes = {side->loads, count, (int32_t)side->lowest->offset};
    const Observers *watching = &warp->worker->watching[survey->object->base.space];
    for (uint32_t i = 0; i < watching->count; i++) {
        SimObserver *observer = watching->items[i];
        if (!observer->skim || !observer->skim(observer, &access, echoes))
            return false;
    }
    return true;
}

ALWAYS_INLINE bool is_plain(const Survey *survey, const Factors *side)
{
    return survey_admits(survey, side->lowest, sizeof(float)) &&
           survey_admits(survey, side->highest, sizeof(float)) &&
           survey_is_defined(survey, side->highest, sizeof(float)) &&
           (survey->step == 0 || survey->step == sizeof(float));
}

ALWAYS_INLINE const float *factors_at(const Survey *survey, SimEcho load, int half)
{
    return (const float *)(survey->bytes +
                           (survey->lowest + load.offset + survey->distances[half]));
}

/* A step is 0 if each half of the warp reads one element, and 1 if its lanes read neighbours. */
ALWAYS_INLINE void accumulate(Lanes *lanes, const Products *products, const Survey *left,
                              const Survey *right, int left_step, int right_step)
{
    const float *start = (const float *)lanes32(lanes, products->start);
    float lower[HALF];
    float upper[HALF];
    FOR_HALF (k) {
        lower[k] = start[k];
        upper[k] = start[HALF + k];
    }
    /* With a count to go by, GCC would merge passes of this loop instead of vectorising them. */
    for (size_t i = 0; products->sides[0].loads[i].site; i++) {
        const float *a = factors_at(left, products->sides[0].loads[i], 0);
        const float *b = factors_at(right, products->sides[1].loads[i], 0);
        const float *upper_a = factors_at(left, products->sides[0].loads[i], HALF);
        const float *upper_b = factors_at(right, products->sides[1].loads[i], HALF);
        FOR_HALF (k) {
            lower[k] = fmaf(a[k * left_step], b[k * right_step], lower[k]);
            upper[k] = fmaf(upper_a[k * left_step], upper_b[k * right_step], upper[k]);
        }
    }
    uint32_t *result = lanes32(lanes, products->last->operands.at[0]);
    FOR_HALF (k) {
        lane_set32(lanes, result, k, bits32(canonical(lower[k])));
        lane_set32(lanes, result, HALF + k, bits32(canonical(upper[k])));
    }
}

VECTOR_HANDLER(sum_products)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const Products *products = op->data;
    const Factors *sides = products->sides;
    const Survey *left = survey_at(lanes, sides[0].lowest->survey);
    const Survey *right = survey_at(lanes, sides[1].lowest->survey);
    if (G_UNLIKELY(warp->tainted || !is_plain(left, &sides[0]) || !is_plain(right, &sides[1]) ||
                   !skim(warp, left, &sides[0], products->count) ||
                   !skim(warp, right, &sides[1], products->count))) {
        op->inner(lanes, operands);
        return;
    }
    if (left->step && right->step)
        accumulate(lanes, products, left, right, 1, 1);
    else if (left->step)
        accumulate(lanes, products, left, right, 1, 0);
    else if (right->step)
        accumulate(lanes, products, left, right, 0, 1);
    else
        accumulate(lanes, products, left, right, 0, 0);
    warp->pc = products->last + 1;
    warp->worker->executed += 3 * products->count - 1;
}

Handler products_handler(VectorLevel level)
{
    return sum_products[level];
}
