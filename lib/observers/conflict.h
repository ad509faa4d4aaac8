/* Judges a pair of accesses to one place: ordered, harmless, or a race to report. */
#ifndef WARPSCHOOL_OBSERVERS_CONFLICT_H
#define WARPSCHOOL_OBSERVERS_CONFLICT_H

#include "observers/shadow.h"

/* An access that is being checked. */
typedef struct {
    const SimAccess *access;
    const Ordering *ordering;
    const BlockOrder *block;
    const History *history;
    GHashTable *reported; /* pairs of sites */
    Stamp stamp;          /* of its lane 0 */
} Check;

/* One cell of one lane's access, at a byte of the object, against a stamp that was there. */
void conflict_examine(const Check *check, uint32_t lane, uint32_t byte, uint32_t size,
                      Stamp earlier, Stamp last_write);

#endif
