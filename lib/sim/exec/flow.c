/* Tells observers where lanes go, at the places that the decoder has marked. */
#include "sim/exec/handlers.h"
#include "sim/exec/warp.h"
#include "sim/walk.h"

#include <math.h>

void warp_announce_flow(const Warp *warp, SimFlow flow)
{
    flow.warp = &warp->base;
    if (flow.lanes)
        NOTIFY(&warp->worker->observers, flow, &flow);
}

void run_announce(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    LaneMask concerned = lanes->active;
    FOR_LANES_IN (lane, op->count && op->bits[0] > 32 ? concerned : 0)
        if (is_local_address(operand_get(warp, op, 0, lane)))
            concerned &= ~(1U << lane);
    warp_announce_flow(warp, (SimFlow){.kind = op->flow,
                                       .site = op->site,
                                       .lanes = concerned,
                                       .scope = (uint32_t)operands->mode});
}

bool sim_site_reaches(const SimKernel *kernel, const SimSite *from, const SimSite *to)
{
    const Program *program = kernel->program;
    g_autofree uint32_t *seen_in = g_new0(uint32_t, program->op_count);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    Walk walk = {program, reached, seen_in, 1};
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++)
        if (op->site == from)
            walk_reach(&walk, op);
    for (guint i = 0; i < reached->len; i++) {
        const Op *op = reached->pdata[i];
        if (op->site == to)
            return true;
        walk_past(&walk, op);
    }
    return false;
}

/* To come to an operation twice, a thread must somewhere jump back over it. */
double sim_kernel_most_written(const SimKernel *kernel)
{
    const Program *program = kernel->program;
    const Op *repeats_from = program->ops + program->op_count;
    double bytes = 0;
    for (uint32_t i = program->op_count; i-- > 0;) {
        const Op *op = &program->ops[i];
        if (op->kind == OP_CALL || op->kind == OP_SWITCH || op->kind == OP_EFFECT)
            return HUGE_VAL;
        if (op->target && op->target < repeats_from)
            repeats_from = op->target;
        if (!(op->flags & OP_WRITES))
            continue;
        if (op >= repeats_from || !op_has(op, WRITES_MEMORY))
            return HUGE_VAL;
        bytes += access_size(op);
    }
    return bytes;
}
