/* The small operations that the decoder puts between instructions. */
#include "sim/isa/plumbing.h"
#include "sim/exec/handlers.h"
#include "sim/exec/machine.h"
#include "sim/isa/isa.h"

/* name_TO_FROM sets a register of TO bits from one of FROM bits. */
#define UNARY(name, to, from)                                                               \
    VECTOR_HANDLER(name##_##to##_##from)                                                    \
    {                                                                                       \
        uint##to##_t *result = lanes##to(lanes, operands->at[0]);                           \
        const uint##from##_t *source = lanes##from(lanes, operands->at[1]);                 \
        const uint64_t mode = operands->mode;                                               \
        FOR_LANES (lane)                                                                    \
            lane_set##to(lanes, result, lane, (uint##to##_t)name##_of(source[lane], mode)); \
    }

#define FAMILY(binder, name)                                                         \
    UNARY(name, 32, 32)                                                              \
    UNARY(name, 32, 64)                                                              \
    UNARY(name, 64, 32)                                                              \
    UNARY(name, 64, 64)                                                              \
    void binder(Op *op, VectorLevel level)                                           \
    {                                                                                \
        static const Handler *const by_class[2][2] = {{name##_32_32, name##_32_64},  \
                                                      {name##_64_32, name##_64_64}}; \
        op->run = by_class[op->bits[0] > 32][op->bits[1] > 32][level];               \
        op->expression = #name;                                                      \
    }

FAMILY(bind_move, same_bits)
FAMILY(bind_add, plus_mode)
FAMILY(bind_extract, field_bits)

void bind_not(Op *op, VectorLevel level)
{
    IsaForm form = {0};
    isa_select_named("not", (const char *[]){NULL}, PTX_PRED, 2, level, &form);
    op->run = form.handler;
    op->expression = form.expression;
    op->bits[1] = 1;
}

void run_insert(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Field field = field_in(operands->mode);
    FOR_LANES_IN (lane, lanes->active)
        operand_set(warp, op, 0, lane,
                    (operand_get(warp, op, 1, lane) & ~(field.mask << field.position)) |
                        (operand_get(warp, op, 2, lane) & field.mask) << field.position);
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
