/* Vector clocks. Each stream is a lane whose work is numbered by ticks, and a clock says how much
 * of each lane is known to have finished. It carries the modelled time as well. */
#ifndef WARPSCHOOL_DEVICE_CLOCK_H
#define WARPSCHOOL_DEVICE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t lane, tick;
} Moment;

/* All zeros is a clock that knows nothing. */
typedef struct Clock {
    uint32_t *ticks;
    uint32_t lanes;
    double milliseconds;
} Clock;

uint32_t clock_tick(const Clock *clock, uint32_t lane);
void clock_advance(Clock *clock, Moment moment);
void clock_join(Clock *clock, const Clock *other);
void clock_copy(Clock *clock, const Clock *other);
void clock_clear(Clock *clock);
bool clock_has_seen(const Clock *clock, Moment moment);
bool clock_covers(const Clock *clock, const Clock *other);

#endif
