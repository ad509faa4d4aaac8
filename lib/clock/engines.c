#include "clock/engines.h"

#include <math.h>
#include <string.h>

/* Takes the first gap that is long enough, and returns when that begins. */
static double book(Bookings *bookings, double ready, double length)
{
    uint32_t at = bookings->count;
    while (at > 0 && bookings->times[at - 1].to > ready)
        at--;
    for (; at < bookings->count && ready + length > bookings->times[at].from; at++)
        ready = fmax(ready, bookings->times[at].to);
    if (bookings->count == MOST_BOOKINGS) {
        uint32_t forgotten = at < MOST_BOOKINGS / 2 ? at : MOST_BOOKINGS / 2;
        bookings->count -= forgotten ? forgotten : 1;
        memmove(bookings->times, bookings->times + forgotten,
                bookings->count * sizeof *bookings->times);
        at -= forgotten;
    }
    memmove(bookings->times + at + 1, bookings->times + at,
            (bookings->count++ - at) * sizeof *bookings->times);
    bookings->times[at].from = ready;
    bookings->times[at].to = ready + length;
    return ready;
}

static double time_booked(const Bookings *bookings, double from, double to)
{
    double sum = 0;
    for (uint32_t i = 0; i < bookings->count; i++)
        sum += fmax(fmin(to, bookings->times[i].to) - fmax(from, bookings->times[i].from), 0);
    return sum;
}

uint64_t engines_book(Engines *engines, const GpuSpeeds *speeds, Duration duration, uint64_t *start)
{
    double ready = (double)*start;
    if (duration.engine == ENGINE_NONE)
        return *start + (uint64_t)duration.ns;
    double taken = book(&engines->of[duration.engine], ready, duration.busy_ns);
    /* A kernel that leaves room starts beside the one before. */
    double begin = fmax(ready, taken + duration.busy_ns - duration.ns), delay = 0;
    if (duration.engine != ENGINE_KERNELS) {
        Engine other = duration.engine == ENGINE_UPLOADS ? ENGINE_DOWNLOADS : ENGINE_UPLOADS;
        delay = time_booked(&engines->of[other], taken, taken + duration.busy_ns) *
                (2 * speeds->pinned_gbps / speeds->both_ways_gbps - 1);
    }
    *start = (uint64_t)begin;
    return (uint64_t)(begin + duration.ns + delay);
}
