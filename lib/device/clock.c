/* Vector clocks, which grow as lanes appear. */
#include "device/clock.h"

#include <glib.h>

uint32_t clock_tick(const Clock *clock, uint32_t lane)
{
    return lane < clock->lanes ? clock->ticks[lane] : 0;
}

void clock_advance(Clock *clock, Moment moment)
{
    if (moment.lane >= clock->lanes) {
        clock->ticks = g_renew(uint32_t, clock->ticks, moment.lane + 1);
        while (clock->lanes <= moment.lane)
            clock->ticks[clock->lanes++] = 0;
    }
    clock->ticks[moment.lane] = MAX(clock->ticks[moment.lane], moment.tick);
}

void clock_join(Clock *clock, const Clock *other)
{
    for (uint32_t lane = other->lanes; lane-- > 0;)
        clock_advance(clock, (Moment){lane, other->ticks[lane]});
    clock->milliseconds = MAX(clock->milliseconds, other->milliseconds);
}

void clock_copy(Clock *clock, const Clock *other)
{
    clock_clear(clock);
    clock_join(clock, other);
}

void clock_clear(Clock *clock)
{
    g_free(clock->ticks);
    *clock = (Clock){0};
}

bool clock_has_seen(const Clock *clock, Moment moment)
{
    return clock_tick(clock, moment.lane) >= moment.tick;
}

bool clock_covers(const Clock *clock, const Clock *other)
{
    for (uint32_t lane = 0; lane < other->lanes; lane++)
        if (clock_tick(clock, lane) < other->ticks[lane])
            return false;
    return true;
}
