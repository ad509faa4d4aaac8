/* A vector clock: for each warp that has been heard of, how far each of its lanes had got. It is an
 * immutable radix tree, so handing it on is free, and a union costs only what the two do not share.
 * NULL is the empty one. */
#ifndef WARPSCHOOL_OBSERVERS_KNOWLEDGE_H
#define WARPSCHOOL_OBSERVERS_KNOWLEDGE_H

#include "sim/lanes.h"

typedef struct Knowledge Knowledge;

void knowledge_clear(Knowledge **knowledge);

/* These raise each clock of *knowledge to the other's. */
void knowledge_add(Knowledge **knowledge, Knowledge *more);
void knowledge_note(Knowledge **knowledge, uint64_t key, const uint32_t clocks[LANES]);
void knowledge_note_lanes(Knowledge **knowledge, uint64_t key, LaneMask lanes, uint32_t clock);

/* LANES of them, which are 0 if the key has not been heard of. */
const uint32_t *knowledge_clocks(const Knowledge *knowledge, uint64_t key);

#endif
