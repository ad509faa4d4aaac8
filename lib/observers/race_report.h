/* Puts a race into words, with advice that fits its cause. */
#ifndef WARPSCHOOL_OBSERVERS_RACE_REPORT_H
#define WARPSCHOOL_OBSERVERS_RACE_REPORT_H

#include "observers/conflict.h"

/* One side of a conflict. */
typedef struct {
    const SimSite *site;
    SimAccessKind kind;
    uint32_t block, thread;
    bool is_pending;
    SimQueue queue; /* if it is */
} Party;

typedef struct {
    const Check *check;
    Party before, now;
    uint32_t byte;
    bool was_written;   /* by this block, before either party came */
    bool is_unacquired; /* the later thread has read a flag that would order them, given a fence */
} Conflict;

Finding *race_report(const Conflict *conflict);

/* The two are ordered, but one is a non-coherent load and the other a write. */
Finding *race_report_noncoherent(const Conflict *conflict);

/* The two are ordered, but a store has had no proxy fence before an asynchronous read. */
Finding *race_report_unfenced(const Conflict *conflict);

const char *race_verb(SimAccessKind kind);

#endif
