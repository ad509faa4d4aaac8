#include "sim/unwritten.h"

#include "sim/exec/undefined.h"
#include "sim/memory.h"
#include "sim/state.h"

enum { STRIDE = 4096 };

bool sim_is_defined(const SimObject *object, size_t offset, size_t size)
{
    return region_is_defined(&((const Object *)object)->region, offset, size);
}

void sim_define(SimObject *object, size_t offset, size_t size)
{
    region_define(&((Object *)object)->region, offset, size, false);
}

void sim_unwrite(Sim *sim, SimObject *object)
{
    Region *region = &((Object *)object)->region;
    if (!region->defined)
        return;
    region_undefine(region, 0, object->size, ORIGIN_NONE);
    g_hash_table_add(sim->memory.incomplete, object);
}

static bool is_unwritten(const Region *region, size_t word)
{
    for (size_t at = word; at < word + SIM_WORD; at++)
        if (region_is_defined(region, at, 1) || region_origin(region, at))
            return false;
    return true;
}

size_t sim_next_unwritten_word(const SimObject *object, size_t begin, size_t end)
{
    const Region *region = &((const Object *)object)->region;
    for (size_t at = (begin + SIM_WORD - 1) / SIM_WORD * SIM_WORD; at + SIM_WORD <= end;) {
        if (is_unwritten(region, at))
            return at;
        size_t stride = at % STRIDE ? SIM_WORD : MIN(STRIDE, end - at);
        at += region_is_defined(region, at, stride) ? stride : SIM_WORD;
    }
    return end;
}

SimOrigin sim_origin_at(const SimObject *object, size_t offset)
{
    return origin_source(region_origin(&((const Object *)object)->region, offset));
}

SimOrigin sim_origin_for(Sim *sim, Finding *finding)
{
    uint64_t cause = finding->subject ^ (uint64_t)finding->at.line << 48;
    Origin origin = origin_find(sim->worker, NULL, cause);
    if (!origin)
        return origin_add(sim->worker, NULL, cause, finding);
    finding_free(finding);
    return origin;
}

void sim_report_use(Sim *sim, SimOrigin origin)
{
    undefined_report(sim->worker, origin, NULL, NULL);
}

void sim_undefine(Sim *sim, SimObject *object, size_t offset, size_t size, SimOrigin origin)
{
    Region *region = &((Object *)object)->region;
    if (!region->defined) {
        sim_report_use(sim, origin);
        return;
    }
    region_undefine(region, offset, size, origin | ORIGIN_COMPUTED);
    g_hash_table_add(sim->memory.incomplete, object);
}

bool sim_spend_budget(Sim *sim, uint64_t instructions)
{
    sim->budget_used += instructions;
    return !sim->options.instruction_budget || sim->budget_used <= sim->options.instruction_budget;
}
