/* Vector clocks, which grow as queues appear. */
#include "device/vector_clock.h"

#include <glib.h>

uint32_t vector_at(const VectorClock *clock, uint32_t queue)
{
    return queue < clock->queues ? clock->numbers[queue] : 0;
}

void vector_add(VectorClock *clock, Ticket ticket)
{
    if (ticket.queue >= clock->queues) {
        clock->numbers = g_renew(uint32_t, clock->numbers, ticket.queue + 1);
        while (clock->queues <= ticket.queue)
            clock->numbers[clock->queues++] = 0;
    }
    clock->numbers[ticket.queue] = MAX(clock->numbers[ticket.queue], ticket.number);
}

void vector_join(VectorClock *clock, const VectorClock *other)
{
    for (uint32_t queue = other->queues; queue-- > 0;)
        vector_add(clock, (Ticket){queue, other->numbers[queue]});
}

void vector_copy(VectorClock *clock, const VectorClock *other)
{
    vector_clear(clock);
    vector_join(clock, other);
}

void vector_clear(VectorClock *clock)
{
    g_free(clock->numbers);
    *clock = (VectorClock){0};
}

bool vector_has(const VectorClock *clock, Ticket ticket)
{
    return vector_at(clock, ticket.queue) >= ticket.number;
}

bool vector_covers(const VectorClock *clock, const VectorClock *other)
{
    for (uint32_t queue = 0; queue < other->queues; queue++)
        if (vector_at(clock, queue) < other->numbers[queue])
            return false;
    return true;
}
