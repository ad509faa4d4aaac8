/* setmaxnreg moves registers between a block's warps. It changes no value, but a warp that asks for
 * more than the others can ever give up waits for ever. */
#include "sim/exec/handlers.h"
#include "sim/exec/warp.h"

enum { REGISTER_STEP = 8 };

static bool sets_registers(const Op *op, const char *direction)
{
    return op->site && g_str_equal(op->site->instruction->opcode, "setmaxnreg") &&
           ptx_has_modifier(op->site->instruction, direction);
}

/* Whether a warp may give up again what it has taken. */
static bool may_give_back(const SimKernel *kernel, const Program *program)
{
    const Op *end = program->ops + program->op_count;
    for (const Op *take = program->ops; take < end; take++)
        for (const Op *give = program->ops; sets_registers(take, "inc") && give < end; give++)
            if (sets_registers(give, "dec") && sim_site_reaches(kernel, take->site, give->site))
                return true;
    return false;
}

/* The fewest that a warp which has not yet said can come to hold. */
static uint32_t least_kept(const Program *program, uint32_t at_start)
{
    uint32_t least = at_start;
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++)
        if (sets_registers(op, "dec"))
            least = MIN(least, (uint32_t)op->site->instruction->operands->bits);
    return least;
}

void run_set_registers(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Block *block = warp->block;
    const SimSite *site = OP_OF(operands)->site;
    warp->registers_asked = (uint32_t)site->instruction->operands->bits;
    if (!ptx_has_modifier(site->instruction, "inc"))
        return;

    /* ptxas may give a kernel fewer to start with, but never more. */
    uint32_t at_start =
        GPU_REGISTERS_PER_SM / LANES / block->warp_count / REGISTER_STEP * REGISTER_STEP;
    uint32_t least = least_kept(block->program, at_start), needed = 0;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        uint32_t asked = block->warps[i]->registers_asked;
        needed += asked > at_start ? asked : least;
    }
    if (needed <= at_start * block->warp_count ||
        may_give_back(block->base.launch->kernel, block->program))
        return;
    warp_report(
        warp, lanes->active,
        finding_new(FINDING_HANG, site->line,
                    "setmaxnreg.inc takes only what other warpgroups have given up with "
                    "setmaxnreg.dec. Ask for fewer, or let them give up more.",
                    "waits for ever for %u registers: the block has only %u for each thread",
                    warp->registers_asked, at_start));
    warp_halt(warp, SIM_HUNG);
}
