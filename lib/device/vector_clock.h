/* Vector clocks. The work in each queue is numbered from 1, and a clock holds a number for each
 * queue: how much of it has finished, or must finish before something else. */
#ifndef WARPSCHOOL_DEVICE_VECTOR_CLOCK_H
#define WARPSCHOOL_DEVICE_VECTOR_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Names one piece of work. */
typedef struct {
    uint32_t queue, number;
} Ticket;

/* All zeros is a clock that holds no work. */
typedef struct VectorClock {
    uint32_t *numbers;
    uint32_t queues;
} VectorClock;

uint32_t vector_at(const VectorClock *clock, uint32_t queue);
void vector_add(VectorClock *clock, Ticket ticket);
void vector_join(VectorClock *clock, const VectorClock *other);
void vector_copy(VectorClock *clock, const VectorClock *other);
void vector_clear(VectorClock *clock);
bool vector_has(const VectorClock *clock, Ticket ticket);
bool vector_covers(const VectorClock *clock, const VectorClock *other);

#endif
