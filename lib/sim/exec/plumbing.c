/* The small operations that the decoder puts between instructions. */
#include "sim/exec/handlers.h"
#include "sim/exec/machine.h"

/* name_TO_FROM sets a register of TO bits to an expression of a, which has FROM bits. */
#define UNARY(name, to, from, setup, expression)                            \
    VECTOR_HANDLER(name##_##to##_##from)                                    \
    {                                                                       \
        uint##to##_t *result = lanes##to(lanes, operands->at[0]);           \
        const uint##from##_t *source = lanes##from(lanes, operands->at[1]); \
        setup;                                                              \
        FOR_LANES (lane) {                                                  \
            uint64_t a = source[lane];                                      \
            lane_set##to(lanes, result, lane, (uint##to##_t)(expression));  \
        }                                                                   \
    }

#define FAMILY(name, setup, expression)                                              \
    UNARY(name, 32, 32, setup, expression)                                           \
    UNARY(name, 32, 64, setup, expression)                                           \
    UNARY(name, 64, 32, setup, expression)                                           \
    UNARY(name, 64, 64, setup, expression)                                           \
    Handler name##_handler(const Op *op, VectorLevel level)                          \
    {                                                                                \
        static const Handler *const by_class[2][2] = {{name##_32_32, name##_32_64},  \
                                                      {name##_64_32, name##_64_64}}; \
        return by_class[op->bits[0] > 32][op->bits[1] > 32][level];                  \
    }

typedef struct {
    uint32_t position;
    uint64_t mask, sign;
} Field;

ALWAYS_INLINE Field field_of(uint64_t mode)
{
    uint32_t width = mode >> 8 & UINT8_MAX;
    return (Field){mode & UINT8_MAX, low_bits(width), (mode >> 16) << (width - 1)};
}

FAMILY(move, (void)0, a)
FAMILY(add, uint64_t addend = operands->mode, a + addend)
FAMILY(extract, Field field = field_of(operands->mode),
       ((a >> field.position & field.mask) ^ field.sign) - field.sign)

void run_insert(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Field field = field_of(operands->mode);
    FOR_LANES_IN (lane, lanes->active)
        operand_set(warp, op, 0, lane,
                    (operand_get(warp, op, 1, lane) & ~(field.mask << field.position)) |
                        (operand_get(warp, op, 2, lane) & field.mask) << field.position);
}

void run_not(Lanes *lanes, const Operands *operands)
{
    uint32_t *result = lanes32(lanes, operands->at[0]);
    const uint32_t *source = lanes32(lanes, operands->at[1]);
    FOR_LANES (lane)
        lane_set32(lanes, result, lane, ~source[lane] & 1);
}

void run_in_space(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active) {
        uint64_t address = operand_get(warp, op, 1, lane);
        const Object *object = memory_object_near(&warp->worker->sim->memory, address);
        PtxSpace space = is_shared_address(address)  ? PTX_SHARED
                         : is_local_address(address) ? PTX_LOCAL
                         : object                    ? object->base.space
                                                     : PTX_GLOBAL;
        operand_set(warp, op, 0, lane, space == operands->mode);
    }
}

void run_nothing(Lanes *lanes, const Operands *operands)
{
    (void)lanes;
    (void)operands;
}

void run_unsupported(Lanes *lanes, const Operands *operands)
{
    warp_unsupported(WARP_OF(lanes), OP_OF(operands), OP_OF(operands)->data);
}

void run_trap(Lanes *lanes, const Operands *operands)
{
    (void)operands;
    warp_halt(WARP_OF(lanes), SIM_TRAPPED);
}
