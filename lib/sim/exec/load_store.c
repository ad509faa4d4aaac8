/* ld and st. Nearly every access is valid, defined and within one object, and most are dense or
 * uniform: those take a few vector instructions here. Any other goes the general way. */
#include "sim/exec/store.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

#include <string.h>

/* The parts of an access that the decoder knows, so that each shape gets its own code. */
typedef struct {
    uint32_t element; /* bytes */
    uint32_t count;
} Shape;

/* NULL unless every active lane's access is valid, and in one object. */
ALWAYS_INLINE const Survey *admit(Lanes *lanes, const Op *op, uint32_t size)
{
    Survey *survey = survey_at(lanes, op->survey);
    if (!(op->flags & OP_SURVEYS)) {
        if (G_LIKELY(survey_admits(survey, op, size)))
            return survey;
        /* The lanes that spoil a shared survey may be idle now. */
        survey = survey_at(lanes, WARP_OF(lanes)->block->program->spare_survey);
    }
    WARP_OF(lanes)->worker->take_survey(lanes, op, survey);
    return survey_admits(survey, op, size) ? survey : NULL;
}

ALWAYS_INLINE size_t lane_distance(const Survey *survey, uint32_t lane)
{
    return survey->distances[lane] + (size_t)lane * survey->lane_stride;
}

ALWAYS_INLINE uint64_t element_at(const uint8_t *bytes, uint32_t element)
{
    return element == 1   ? *bytes
           : element == 2 ? *(const uint16_t *)bytes
           : element == 4 ? *(const uint32_t *)bytes
                          : *(const uint64_t *)bytes;
}

/* Sets every destination from each half of the warp's bytes, of which a lane has `step`. */
ALWAYS_INLINE void unpack(Lanes *lanes, const Operands *operands, Shape shape, const uint8_t *lower,
                          const uint8_t *upper, size_t step)
{
    uint32_t sign =
        shape.element < 4 && operands->mode & LOAD_SIGNED ? 1U << (8 * shape.element - 1) % 32 : 0;
    for (uint32_t i = 0; i < shape.count; i++) {
        uint32_t *narrow = lanes32(lanes, operands->at[i]);
        uint64_t *wide = lanes64(lanes, operands->at[i]);
        for (int half = 0; half < LANES; half += HALF) {
            const uint8_t *start = (half ? upper : lower) + (size_t)i * shape.element;
            uint64_t first = element_at(start, shape.element);
            FOR_HALF (k) {
                uint64_t value = step ? element_at(start + (size_t)k * step, shape.element) : first;
                if (shape.element == 8)
                    lane_set64(lanes, wide, half + k, value);
                else
                    lane_set32(lanes, narrow, half + k, ((uint32_t)value ^ sign) - sign);
            }
        }
    }
}

/* False unless the survey's lanes read one address, or neighbouring ones, in each half. */
ALWAYS_INLINE bool load_in_halves(Lanes *lanes, const Operands *operands, Shape shape,
                                  const Survey *survey)
{
    uint32_t size = shape.element * shape.count;
    const uint8_t *lower = survey->bytes + survey_offset(survey, OP_OF(operands));
    const uint8_t *upper = lower + survey->distances[HALF];
    if (survey->step == 0)
        unpack(lanes, operands, shape, lower, upper, 0);
    else if (survey->step == size)
        unpack(lanes, operands, shape, lower, upper, size);
    else
        return false;
    return true;
}

void access_finish_load(Warp *warp, const Op *op)
{
    taint_results(warp, op, warp->suspect, warp->suspicion);
    warp->suspect = 0;
}

void payload_to_results(Warp *warp, const Op *op, const Payload *payload, bool is_signed)
{
    for (uint32_t i = 0; i < op->destinations; i++) {
        const uint8_t *bytes = payload->bytes + (size_t)i * op->element;
        FOR_LANES_IN (lane, warp->lanes.active) {
            uint64_t value = element_at(bytes + (size_t)lane * payload->size, op->element);
            operand_set(warp, op, i, lane, extend_bits(value, 8U * op->element, is_signed));
        }
        FOR_LANES_IN (lane, warp->lanes.active & payload->undefined) {
            Taint taint;
            payload_get(payload, lane, i * op->element, op->element, &taint);
            taint.bits = extend_bits(taint.bits, 8U * op->element, is_signed);
            if (taint.bits)
                taint_set(warp, op->operands.at[i], lane, taint);
        }
    }
    access_finish_load(warp, op);
}

static void load_generally(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint64_t addresses[LANES];
    Payload payload;
    payload.size = (uint32_t)op->element * op->destinations;
    access_addresses(warp, op, op->destinations, addresses);
    access_load(warp, op, op->space, addresses, lanes->active, &payload);
    payload_to_results(warp, op, &payload, operands->mode & LOAD_SIGNED);
    if (op->flags & OP_POLLS) {
        progress_note_poll(warp, op, addresses);
        progress_may_lag(warp);
    }
}

/* False if some of the bytes are undefined; otherwise tells the observers. */
ALWAYS_INLINE bool examine_load(Warp *warp, const Survey *survey, const Op *op, uint32_t size)
{
    Place place;
    place_from_survey(&warp->lanes, survey, op, size, &place);
    if (!survey_is_defined(survey, op, size) && !place_is_defined(&place, size))
        return false;
    place_announce(warp, op, &place, SIM_LOAD, size, NULL);
    if (warp->suspect)
        access_finish_load(warp, op);
    return true;
}

ALWAYS_INLINE void load(Lanes *lanes, const Operands *operands, Shape shape)
{
    const Op *op = OP_OF(operands);
    uint32_t size = shape.element * shape.count;
    const Survey *survey = admit(lanes, op, size);
    if (!survey || ((survey_watches_load(survey, op) || !survey_is_defined(survey, op, size)) &&
                    !examine_load(WARP_OF(lanes), survey, op, size))) {
        load_generally(lanes, operands);
        return;
    }
    if (load_in_halves(lanes, operands, shape, survey))
        return;
    const uint8_t *lowest = survey->bytes + survey_offset(survey, op);
    _Alignas(64) uint8_t gathered[LANES * 16];
    if (lanes->active == ALL_LANES && !survey->lane_stride)
        for (uint32_t lane = 0; lane < LANES; lane++)
            memcpy(gathered + (size_t)lane * size, lowest + survey->distances[lane], size);
    else
        FOR_LANES_IN (lane, lanes->active)
            memcpy(gathered + (size_t)lane * size, lowest + lane_distance(survey, lane), size);
    unpack(lanes, operands, shape, gathered, gathered + (size_t)HALF * size, size);
}

/* For a load that shares its survey. This calls nothing unless it has to hand over. */
ALWAYS_INLINE void reload(Lanes *lanes, const Operands *operands, Shape shape, const Handler *full)
{
    const Op *op = OP_OF(operands);
    uint32_t size = shape.element * shape.count;
    const Survey *survey = survey_at(lanes, op->survey);
    if (survey_watches_load(survey, op) || !survey_admits(survey, op, size) ||
        !survey_is_defined(survey, op, size) || !load_in_halves(lanes, operands, shape, survey))
        full[WARP_OF(lanes)->worker->sim->level](lanes, operands);
}

void payload_from_sources(Warp *warp, const Op *op, uint32_t first, Payload *payload)
{
    uint32_t count = op_operand_count(op) - first;
    payload->size = op->element * count;
    payload->undefined = 0;
    for (uint32_t i = 0; i < count; i++) {
        FOR_LANES_IN (lane, warp->lanes.active) {
            Taint taint = taint_of_operand(warp, op, first + i, lane);
            bool is_part = op->flags & OP_AGGREGATE || taint.bits != low_bits(8U * op->element);
            if (taint.bits && is_part && !(taint.origin & ORIGIN_COMPUTED))
                taint.origin |= ORIGIN_MAYBE_PADDING;
            payload_set(payload, lane, i * op->element, op->element,
                        operand_get(warp, op, first + i, lane), taint);
        }
    }
}

static void store_generally(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint64_t addresses[LANES];
    Payload payload;
    payload_from_sources(warp, op, 1, &payload);
    access_addresses(warp, op, 0, addresses);
    access_store(warp, op, op->space, addresses, lanes->active, &payload);
}

ALWAYS_INLINE bool stores_undefined(const Warp *warp, const Operands *operands, uint32_t count)
{
    LaneMask undefined = warp->tagged;
    for (uint32_t i = 0; warp->tainted && i < count; i++)
        undefined |= warp->undefined[operands->at[1 + i] / REGISTER_BYTES];
    return undefined & warp->lanes.active;
}

ALWAYS_INLINE void store(Lanes *lanes, const Operands *operands, Shape shape)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint32_t size = shape.element * shape.count;
    const Survey *survey = admit(lanes, op, size);
    if (!survey || survey->object->base.space == PTX_CONST ||
        stores_undefined(warp, operands, shape.count)) {
        store_generally(lanes, operands);
        return;
    }

    _Alignas(64) uint8_t packed[LANES * 16];
    const uint8_t *from = (const uint8_t *)lanes32(lanes, operands->at[1]);
    if (shape.count > 1 || shape.element < 4) {
        for (uint32_t i = 0; i < shape.count; i++) {
            const uint8_t *reg = (const uint8_t *)lanes32(lanes, operands->at[1 + i]);
            FOR_LANES (lane) {
                uint32_t at = (uint32_t)lane * shape.count + i;
                if (shape.element == 1)
                    packed[at] = (uint8_t)((const uint32_t *)reg)[lane];
                else if (shape.element == 2)
                    ((uint16_t *)packed)[at] = (uint16_t)((const uint32_t *)reg)[lane];
                else if (shape.element == 4)
                    ((uint32_t *)packed)[at] = ((const uint32_t *)reg)[lane];
                else
                    ((uint64_t *)packed)[at] = ((const uint64_t *)reg)[lane];
            }
        }
        from = packed;
    }
    Place place;
    place_from_survey(lanes, survey, op, size, &place);
    place_store(warp, op, &place, size, from);
}

/* Each shape that has its own code: bytes per element, and elements. */
#define SHAPES(X) X(1, 1) X(2, 1) X(4, 1) X(8, 1) X(1, 4) X(2, 2) X(4, 2) X(4, 4) X(8, 2)

#define DEFINE_HANDLER(action, element, count)            \
    VECTOR_HANDLER(action##_##element##x##count)          \
    {                                                     \
        action(lanes, operands, (Shape){element, count}); \
    }
#define DEFINE_SHAPE(element, count)                                                \
    DEFINE_HANDLER(load, element, count)                                            \
    DEFINE_HANDLER(store, element, count)                                           \
    VECTOR_HANDLER(reload_##element##x##count)                                      \
    {                                                                               \
        reload(lanes, operands, (Shape){element, count}, load_##element##x##count); \
    }
SHAPES(DEFINE_SHAPE)

#define LIST_SHAPE(element, count) \
    {{element, count},             \
     load_##element##x##count,     \
     reload_##element##x##count,   \
     store_##element##x##count},

static const struct {
    Shape shape;
    const Handler *load, *reload, *store;
} shapes[] = {SHAPES(LIST_SHAPE)};

static const Handler *quick_handlers(const Op *op)
{
    if ((op->kind != OP_LOAD && op->kind != OP_STORE) || op->flags & OP_POLLS ||
        (op->bits[op->destinations] <= 32 && op->space != PTX_SHARED))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        if (shapes[i].shape.element == op->element &&
            shapes[i].shape.count == op_operand_count(op) - 1)
            return op->kind == OP_STORE     ? shapes[i].store
                   : op->flags & OP_SURVEYS ? shapes[i].load
                                            : shapes[i].reload;
    return NULL;
}

bool uses_survey(const Op *op)
{
    return quick_handlers(op) != NULL;
}

Handler access_handler(const Op *op, const Sim *sim)
{
    if (uses_survey(op) && sim->engine != ENGINE_PLAIN)
        return quick_handlers(op)[sim->level];
    return op->kind == OP_LOAD ? load_generally : store_generally;
}
