/* ld and st. Nearly every access is valid, defined and within one object, and most are dense or
 * uniform: those take a few vector instructions here. Any other goes the general way. */
#include "sim/exec/access.h"
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

#include <string.h>

enum { HALF = LANES / 2 };

/* What the active lanes' addresses are not. */
enum { NOT_VALID = 1, NOT_DENSE = 2, NOT_UNIFORM_HALVES = 4, NOT_DENSE_HALVES = 8 };

/* The parts of an access that the decoder knows, so that each shape gets its own code. */
typedef struct {
    bool narrow;      /* 32-bit shared addresses */
    uint32_t element; /* bytes */
    uint32_t count;
} Shape;

/* Fills in the place, in which inactive lanes get an offset that is safe to read. */
ALWAYS_INLINE uint32_t locate(Warp *warp, const Op *op, uint32_t at, Shape shape, Place *place)
{
    const Lanes *lanes = &warp->lanes;
    const uint32_t *narrow = lanes32(&warp->lanes, at);
    const uint64_t *wide = lanes64(&warp->lanes, at);
    uint32_t size = shape.element * shape.count;
    uint32_t first = first_lane(lanes->active);
    uint64_t bias = (uint64_t)op->offset + (op->space == PTX_SHARED ? SHARED_WINDOW : 0);
    uint64_t address = shape.narrow
                           ? SHARED_WINDOW + (uint32_t)(narrow[first] + (uint32_t)op->offset)
                           : wide[first] + bias;
    uint64_t base = 0;
    if (!place_near(warp, address, place, &base) || place->object->base.size < size ||
        !place->region->bytes || !space_admits(op->space, place->object->base.space))
        return NOT_VALID;
    bias -= base;

    uint32_t last = (uint32_t)place->object->base.size - size;
    uint32_t leader = (uint32_t)(address - base);
    uint32_t origin = leader - first * size;
    uint32_t upper = (shape.narrow ? narrow[HALF] : (uint32_t)wide[HALF]) + (uint32_t)bias;
    uint32_t flaws = lanes->active == ALL_LANES ? 0 : NOT_UNIFORM_HALVES | NOT_DENSE_HALVES;
    FOR_LANES (lane) {
        uint32_t far = shape.narrow ? 0 : (uint32_t)((wide[lane] + bias) >> 32);
        uint32_t offset = (shape.narrow ? narrow[lane] : (uint32_t)wide[lane]) + (uint32_t)bias;
        uint32_t in_half = offset - (lane < HALF ? leader : upper);
        uint32_t found = ((far | (offset & (size - 1))) != 0 ? NOT_VALID : 0) |
                         (offset > last ? NOT_VALID : 0) |
                         (offset != origin + (uint32_t)lane * size ? NOT_DENSE : 0) |
                         (in_half != 0 ? NOT_UNIFORM_HALVES : 0) |
                         (in_half != (uint32_t)lane % HALF * size ? NOT_DENSE_HALVES : 0);
        flaws |= found & lanes->on32[lane];
        place->offsets[lane] = (offset & lanes->on32[lane]) | (leader & ~lanes->on32[lane]);
    }
    if (place->lane_stride)
        flaws |= NOT_DENSE | NOT_UNIFORM_HALVES | NOT_DENSE_HALVES;
    place->lanes = lanes->active;
    place->continues = false;
    place->is_dense = !(flaws & NOT_DENSE);
    if (!(flaws & NOT_DENSE) && first)
        place->offsets[0] = origin;
    return flaws;
}

ALWAYS_INLINE bool has_room_for_all_lanes(const Place *place, uint32_t size)
{
    return (uint64_t)place->offsets[0] + (uint64_t)LANES * size <= place->region->size;
}

ALWAYS_INLINE uint64_t element_at(const uint8_t *bytes, uint32_t element)
{
    return element == 1   ? *bytes
           : element == 2 ? *(const uint16_t *)bytes
           : element == 4 ? *(const uint32_t *)bytes
                          : *(const uint64_t *)bytes;
}

/* Sets every destination from the bytes that each lane finds at `where`. */
#define UNPACK(where)                                                                        \
    for (uint32_t i = 0; i < shape.count; i++) {                                             \
        uint32_t *narrow = lanes32(lanes, operands->at[i]);                                  \
        uint64_t *wide = lanes64(lanes, operands->at[i]);                                    \
        FOR_LANES (lane) {                                                                   \
            uint64_t value = element_at((where) + (size_t)i * shape.element, shape.element); \
            if (shape.element == 8)                                                          \
                lane_set64(lanes, wide, lane, value);                                        \
            else                                                                             \
                lane_set32(lanes, narrow, lane, ((uint32_t)value ^ sign) - sign);            \
        }                                                                                    \
    }

void access_finish_load(Warp *warp, const Op *op)
{
    taint_results(warp, op, warp->suspect, warp->suspicion);
    warp->suspect = 0;
}

void payload_to_results(Warp *warp, const Op *op, const Payload *payload, bool is_signed)
{
    for (uint32_t i = 0; i < op->destinations; i++) {
        FOR_LANES_IN (lane, warp->lanes.active) {
            Taint taint;
            uint64_t value = payload_get(payload, lane, i * op->element, op->element, &taint);
            operand_set(warp, op, i, lane, extend_bits(value, 8U * op->element, is_signed));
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
    if (op->flags & OP_POLLS)
        progress_note_poll(warp, op, addresses);
}

ALWAYS_INLINE void load(Lanes *lanes, const Operands *operands, Shape shape)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint32_t size = shape.element * shape.count;
    Place place;
    uint32_t flaws = locate(warp, op, operands->at[shape.count], shape, &place);
    if (flaws & NOT_VALID ||
        (place.region->defined_prefix != place.region->size && !place_is_defined(&place, size))) {
        load_generally(lanes, operands);
        return;
    }
    place_announce(warp, op, &place, SIM_LOAD, size, NULL);

    const uint8_t *bytes = place.region->bytes;
    uint32_t sign =
        shape.element < 4 && operands->mode & LOAD_SIGNED ? 1U << (8 * shape.element - 1) % 32 : 0;
    _Alignas(64) uint8_t gathered[LANES * 16];
    const uint8_t *from = gathered;
    if (!(flaws & NOT_DENSE) && has_room_for_all_lanes(&place, size)) {
        from = bytes + place.offsets[0];
    } else if (!(flaws & NOT_UNIFORM_HALVES)) {
        for (uint32_t i = 0; i < shape.count; i++) {
            uint64_t low = element_at(bytes + place.offsets[0] + i * shape.element, shape.element);
            uint64_t high =
                element_at(bytes + place.offsets[HALF] + i * shape.element, shape.element);
            uint32_t *narrow = lanes32(lanes, operands->at[i]);
            uint64_t *wide = lanes64(lanes, operands->at[i]);
            FOR_LANES (lane) {
                if (shape.element == 8)
                    wide[lane] = lane < HALF ? low : high;
                else
                    narrow[lane] = ((lane < HALF ? (uint32_t)low : (uint32_t)high) ^ sign) - sign;
            }
        }
        from = NULL;
    } else if (!(flaws & NOT_DENSE_HALVES)) {
        memcpy(gathered, bytes + place.offsets[0], (size_t)HALF * size);
        memcpy(gathered + (size_t)HALF * size, bytes + place.offsets[HALF], (size_t)HALF * size);
    } else {
        FOR_LANES_IN (lane, lanes->active)
            memcpy(gathered + (size_t)lane * size, bytes + place_offset(&place, lane), size);
    }
    if (from)
        UNPACK(from + (size_t)lane * size)
    if (warp->suspect)
        access_finish_load(warp, op);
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
    LaneMask undefined = warp->dyed;
    for (uint32_t i = 0; warp->tainted && i < count; i++)
        undefined |= warp->undefined[operands->at[1 + i] / REGISTER_BYTES];
    return undefined & warp->lanes.active;
}

ALWAYS_INLINE void store(Lanes *lanes, const Operands *operands, Shape shape)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint32_t size = shape.element * shape.count;
    Place place;
    if (locate(warp, op, operands->at[0], shape, &place) & NOT_VALID ||
        place.object->base.space == PTX_CONST || stores_undefined(warp, operands, shape.count)) {
        store_generally(lanes, operands);
        return;
    }
    bool is_global = place.object->base.space == PTX_GLOBAL;
    if (is_global && !place_prepare_write(warp, op, &place))
        return;
    warp->worker->changes++;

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
    place_announce(warp, op, &place, SIM_STORE, size, from);

    uint8_t *bytes = place.region->bytes;
    if (place.is_dense && lanes->active == ALL_LANES) {
        memcpy(bytes + place.offsets[0], from, (size_t)LANES * size);
    } else {
        FOR_LANES_IN (lane, lanes->active)
            memcpy(bytes + place_offset(&place, lane), from + (size_t)lane * size, size);
    }
    if (place.region->defined_prefix != place.region->size)
        place_define(warp, &place, size);
}

/* Each shape that has its own code: bytes per element, and elements. */
#define SHAPES(X) X(1, 1) X(2, 1) X(4, 1) X(8, 1) X(4, 2) X(4, 4) X(8, 2)

#define DEFINE_HANDLER(name, action, narrow, element, count)      \
    VECTOR_HANDLER(name)                                          \
    {                                                             \
        action(lanes, operands, (Shape){narrow, element, count}); \
    }
#define DEFINE_SHAPE(element, count)                                            \
    DEFINE_HANDLER(load_##element##x##count, load, false, element, count)       \
    DEFINE_HANDLER(load_shared_##element##x##count, load, true, element, count) \
    DEFINE_HANDLER(store_##element##x##count, store, false, element, count)     \
    DEFINE_HANDLER(store_shared_##element##x##count, store, true, element, count)
SHAPES(DEFINE_SHAPE)

#define LIST_SHAPE(element, count)                                \
    {element,                                                     \
     count,                                                       \
     {load_##element##x##count, load_shared_##element##x##count}, \
     {store_##element##x##count, store_shared_##element##x##count}},

static const struct {
    uint32_t element, count;
    const Handler *loads[2], *stores[2]; /* by narrowness */
} shapes[] = {SHAPES(LIST_SHAPE)};

static Handler choose(const Op *op, VectorLevel level, Handler general)
{
    bool narrow = op->bits[op->destinations] <= 32;
    if (op->flags & OP_POLLS || (narrow && op->space != PTX_SHARED))
        return general;
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        if (shapes[i].element == op->element && shapes[i].count == op_operand_count(op) - 1)
            return (op->kind == OP_LOAD ? shapes[i].loads : shapes[i].stores)[narrow][level];
    return general;
}

Handler load_handler(const Op *op, VectorLevel level)
{
    return choose(op, level, load_generally);
}

Handler store_handler(const Op *op, VectorLevel level)
{
    return choose(op, level, store_generally);
}
