/* Finds the use of a local variable after its function has returned. */
#include "sim/checks/checks.h"

/* The lanes of a warp that have left a scope. */
static LaneMask *gone_from(SimObserver *self, const SimWarp *warp, uint32_t scope)
{
    const Program *program = warp->block->launch->kernel->program;
    return (LaneMask *)checker_block(self, warp) + warp->index * program->scope_count + scope - 1;
}

static void on_flow(SimObserver *self, const SimFlow *flow)
{
    if (flow->kind == SIM_ENTERED)
        *gone_from(self, flow->warp, flow->scope) &= ~flow->lanes;
    else if (flow->kind == SIM_RETURNED)
        *gone_from(self, flow->warp, flow->scope) |= flow->lanes;
}

static void on_access(SimObserver *self, const SimAccess *access)
{
    uint32_t scope = ((const Object *)access->object)->scope;
    LaneMask late = scope ? *gone_from(self, access->warp, scope) & access->lanes : 0;
    if (!late || !checker_first_with(self, access->site, access->site))
        return;
    Finding *finding =
        finding_new(FINDING_USE_AFTER_FREE, access->site->line,
                    "A local variable ends with its function. Declare it in the caller and pass a "
                    "pointer to it, or return a struct by value.",
                    "%s %s, whose function has returned",
                    access->kind == SIM_LOAD ? "reads" : "writes", access->object->name);
    finding->subject = (uintptr_t)access->object;
    finding->effects = 1U << FINDING_UNINITIALIZED;
    sim_report(access->warp, sim_blame(access->warp, late, finding));
}

static size_t block_bytes(const Program *program, const SimLaunch *launch)
{
    size_t warps = sim_warps_per_block(launch);
    return warps * program->scope_count * sizeof(LaneMask);
}

const CheckerKind dead_locals = {{.spaces = 1U << PTX_LOCAL, .access = on_access, .flow = on_flow},
                                 block_bytes};
