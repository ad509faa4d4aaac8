/* The screen's rule. Each cell of memory has one mark: the ticket of the thread that last used it,
 * and how. Tickets only rise, so a new launch or barrier forgets the past by raising a floor. The
 * rule never overlooks a conflict, and it has no branches, so that it vectorises. */
#ifndef WARPSCHOOL_SIM_BET_MARKS_H
#define WARPSCHOOL_SIM_BET_MARKS_H

#include "sim/lanes.h"

typedef uint32_t Mark;
enum {
    MARK_WRITTEN = 1, /* at any time above the floor */
    MARK_WRITING = 2, /* under this very ticket */
    MARK_MANY = 4,    /* other threads of the same team have read it under theirs */
    TICKET = 8,       /* from one thread's to the next */
    /* The first tickets above a floor are nobody's. */
    READ_BY_STRANGERS = 0,
    WRITTEN_BY_STRANGERS = MARK_WRITTEN | MARK_MANY, /* with atomics, or all with one value */
    SPLIT_ROW = TICKET,
    RESERVED_MARKS = HALF * TICKET,
};

/* A team is a block for global memory, and a warp for shared memory. Its threads take new tickets
 * whenever they have all met. */
typedef struct {
    Mark floor;
    Mark first;     /* the team has had all from here on... */
    Mark now, span; /* ...and these are the ones that it holds */
} Tickets;

ALWAYS_INLINE uint32_t mark_is_behind(Tickets tickets, Mark old)
{
    return (old < tickets.floor) | (old - tickets.first < tickets.now - tickets.first);
}

/* mine has MARK_MANY if several lanes read the cell at once. */
ALWAYS_INLINE Mark mark_load(Tickets tickets, Mark old, Mark mine, uint32_t *doubt)
{
    uint32_t is_behind = mark_is_behind(tickets, old);
    uint32_t is_own = (old ^ mine) < MARK_MANY;
    uint32_t is_beside = old - tickets.now < tickets.span;
    Mark renewed = mine | (old < tickets.floor ? 0 : old & MARK_WRITTEN);
    Mark shared = is_beside ? old | MARK_MANY : tickets.floor + READ_BY_STRANGERS;
    Mark harmful = is_beside ? MARK_WRITING : MARK_WRITTEN;
    *doubt = (is_behind | is_own) ? 0 : old & harmful;
    return is_behind ? renewed : is_own ? old : shared;
}

ALWAYS_INLINE Mark mark_store(Tickets tickets, Mark old, Mark mine, uint32_t *doubt)
{
    *doubt = !(mark_is_behind(tickets, old) | ((old ^ mine) < MARK_MANY));
    return mine | MARK_WRITTEN | MARK_WRITING;
}

ALWAYS_INLINE Mark mark_update(Tickets tickets, Mark old, uint32_t *doubt)
{
    Mark updated = tickets.floor + WRITTEN_BY_STRANGERS;
    *doubt = (old >= tickets.floor) & (old != updated);
    return updated;
}

/* Host threads change marks without locks, and each adds up its changes. If the sums differ from
 * what the marks come to in the end, one change was lost to another. */
ALWAYS_INLINE Mark mark_weight(Mark floor, Mark mark)
{
    return mark < floor ? 0 : mark;
}

#endif
