#include "sim/unwritten.h"

#include "sim/memory.h"

enum { STRIDE = 4096 };

bool sim_is_defined(const SimObject *object, size_t offset, size_t size)
{
    return region_is_defined(&((const Object *)object)->region, offset, size);
}

void sim_define(SimObject *object, size_t offset, size_t size)
{
    region_define(&((Object *)object)->region, offset, size, false);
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
