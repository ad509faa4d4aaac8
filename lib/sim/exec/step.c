/* What an observer of single instructions is shown. */
#include "sim/exec/undefined.h"
#include "sim/exec/warp.h"

StepRecord step_record(Warp *warp, const Op *op)
{
    LaneMask enabled = enabled_lanes(warp, op);
    if (op->kind == OP_BRANCH) {
        LaneMask holds = predicate_mask(lanes32(&warp->lanes, op->operands.at[0]));
        enabled &= op->operands.mode ? ~holds : holds;
    }
    return (StepRecord){{op->site, &warp->base, warp->lanes.active, enabled, warp->alive}, op};
}

static bool is_listed(const SimValue *values, uint32_t count, const PtxRegister *reg)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i].reg == reg)
            return true;
    return false;
}

uint32_t sim_step_values(const SimStep *step, uint32_t lane, SimValue *values, uint32_t capacity)
{
    Warp *warp = (Warp *)step->warp;
    const Program *program = warp->block->program;
    uint32_t count = 0;
    /* One instruction may have become several operations, of which this is the last. */
    for (const Op *op = ((const StepRecord *)step)->op;
         op >= program->ops && op->site == step->site; op--) {
        for (uint32_t i = 0; i < op->count && count < capacity; i++) {
            const Value *value = program_value(program, op->values[i]);
            if (!value->source || is_listed(values, count, value->source))
                continue;
            uint64_t width = low_bits(ptx_type_bits(value->source->type));
            values[count++] =
                (SimValue){.reg = value->source,
                           .bits = register_get(warp, value->at, value->wide, lane) & width,
                           .is_result = i < op->destinations,
                           .is_undefined = taint_get(warp, value->at, lane).bits & width};
        }
    }
    return count;
}
