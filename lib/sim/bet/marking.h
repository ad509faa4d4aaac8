/* Applies the screen's rule to a warp's access. It is inline, so that each caller gets the code for
 * its own kind of access and memory. */
#ifndef WARPSCHOOL_SIM_BET_MARKING_H
#define WARPSCHOOL_SIM_BET_MARKING_H

#include "sim/bet/bet.h"
#include "sim/bet/mark_table.h"

enum { LEASE = 1 << 22 }; /* marks that a worker takes at a time */
#define LAST_MARK (UINT32_MAX - 2 * LEASE)

struct Screen {
    SimObserver observer; /* hears of blocks and barriers */
    /* Vectors, since folding them at each access would take as long as the rule does. */
    _Alignas(64) uint32_t doubts[HALF];
    Mark weights[HALF], weight;
    Worker *worker;
    Bet *bet;
    bool marks_cells;

    Tickets block;
    bool block_has_met; /* since it took its tickets */
    Mark next, lease_end;

    Tickets warps[MAX_WARPS];
    uint32_t have_tickets, have_met; /* a bit per warp, in this phase */
    Mark shared_floor, shared_next;
    uint32_t shared_shift;
    Mark **shared; /* by slot */
};

void screen_renew_tickets(Screen *screen); /* the block's */

/* The table of a global object, noting that this operation uses it. */
MarkTable *screen_use_table(Screen *screen, Object *object, const Op *op, SimAccessKind kind,
                            uint32_t size);

ALWAYS_INLINE void renew_warp_tickets(Screen *screen, uint32_t warp)
{
    Tickets *tickets = &screen->warps[warp];
    bool follows_on =
        screen->have_tickets >> warp & 1 && tickets->now + tickets->span == screen->shared_next;
    *tickets = (Tickets){screen->shared_floor, follows_on ? tickets->first : screen->shared_next,
                         screen->shared_next, LANES * TICKET};
    screen->have_tickets |= 1U << warp;
    screen->have_met &= ~(1U << warp);
    if ((screen->shared_next += LANES * TICKET) > LAST_MARK)
        bet_lose(screen->worker);
}

/* One access, as the rule sees it. */
typedef struct {
    Screen *screen;
    Tickets tickets;
    Mark mine; /* lane 0's */
    SimAccessKind kind;
    Mark *cells;
    uint32_t shift;
    bool is_global;
    MarkTable *table;
} Marking;

ALWAYS_INLINE Marking marking_of_global(Screen *screen, uint32_t warp, MarkTable *table,
                                        SimAccessKind kind)
{
    if (G_UNLIKELY(screen->block_has_met))
        screen_renew_tickets(screen);
    return (Marking){screen, screen->block, screen->block.now + warp * LANES * TICKET,
                     kind,   table->cells,  table->shift,
                     true,   table};
}

ALWAYS_INLINE Marking marking_of_shared(Screen *screen, uint32_t warp, Mark *cells,
                                        SimAccessKind kind)
{
    if (screen->have_met >> warp & 1)
        renew_warp_tickets(screen, warp);
    return (Marking){screen,
                     screen->warps[warp],
                     screen->warps[warp].now,
                     kind,
                     cells,
                     screen->shared_shift,
                     false,
                     NULL};
}

ALWAYS_INLINE Mark next_mark(const Marking *marking, Mark old, Mark mine, uint32_t *doubt)
{
    return marking->kind == SIM_LOAD    ? mark_load(marking->tickets, old, mine, doubt)
           : marking->kind == SIM_STORE ? mark_store(marking->tickets, old, mine, doubt)
                                        : mark_update(marking->tickets, old, doubt);
}

ALWAYS_INLINE void mark_one(const Marking *marking, Mark *at, Mark mine)
{
    uint32_t doubt = 0;
    Mark old = *at;
    if (old < marking->tickets.floor) {
        Mark first = *at = next_mark(
            &(Marking){.tickets = {.floor = marking->tickets.floor}, .kind = marking->kind}, old,
            mine, &doubt);
        if (marking->is_global)
            marking->screen->weight += first;
        return;
    }
    Mark new = next_mark(marking, old, mine, &doubt);
    if (doubt)
        marking->screen->doubts[0] = doubt;
    /* What many threads only read should stay in each core's cache. */
    if (!marking->is_global || new != old)
        *at = new;
    if (marking->is_global)
        marking->screen->weight += new - old;
}

ALWAYS_INLINE void split_row_of(const Marking *marking, size_t cell)
{
    if (marking->is_global &&
        marking->table->rows[cell / HALF] != marking->tickets.floor + SPLIT_ROW)
        marking->screen->weight +=
            mark_table_split_row(marking->table, marking->tickets.floor, cell / HALF);
}

ALWAYS_INLINE void mark_cell(const Marking *marking, size_t cell, Mark mine)
{
    split_row_of(marking, cell);
    mark_one(marking, &marking->cells[cell], mine);
}

/* HALF cells, of which a lane has every one, or every second or fourth as the spacing says. */
ALWAYS_INLINE void mark_side_by_side(const Marking *marking, Mark cells[HALF], LaneMask lanes,
                                     Mark mine, uint32_t spacing)
{
    FOR_HALF (k) {
        uint32_t doubt = 0;
        uint32_t on =
            lanes & ((uint32_t)k % spacing ? 0 : 1U << (uint32_t)k / spacing) ? UINT32_MAX : 0;
        Mark old = cells[k];
        Mark new = next_mark(marking, old, mine + (Mark)k / spacing * TICKET, &doubt);
        marking->screen->doubts[k] |= doubt & on;
        if (marking->is_global)
            marking->screen->weights[k] += (new - mark_weight(marking->tickets.floor, old)) & on;
        cells[k] = (new &on) | (old & ~on);
    }
}

/* The lanes of half a warp, each in its own cell. */
ALWAYS_INLINE void mark_neighbours(const Marking *marking, ptrdiff_t start, LaneMask lanes,
                                   Mark mine)
{
    MarkTable *table = marking->table;
    Mark floor = marking->tickets.floor;
    if (marking->is_global && lanes == low_bits(HALF) && (size_t)start % HALF == 0 &&
        table->rows[(size_t)start / HALF] != floor + SPLIT_ROW) {
        if (!table->is_touched[start >> MARK_PAGE_SHIFT])
            table->is_touched[start >> MARK_PAGE_SHIFT] = true;
        mark_one(marking, &table->rows[(size_t)start / HALF], mine);
        return;
    }
    split_row_of(marking, (size_t)(start + first_lane(lanes)));
    split_row_of(marking, (size_t)(start + last_lane(lanes)));
    mark_side_by_side(marking, marking->cells + start, lanes, mine, 1);
}

ALWAYS_INLINE bool marks_in_halves(SimAccessKind kind, uint32_t step, uint32_t size, uint32_t shift)
{
    return step ? step == size && size == 1U << shift : kind == SIM_LOAD;
}

ALWAYS_INLINE void mark_half(const Marking *marking, int64_t start, LaneMask lanes, Mark mine,
                             uint32_t step, uint32_t size)
{
    if (!lanes)
        return;
    if (step) {
        mark_neighbours(marking, start >> marking->shift, lanes, mine);
        return;
    }
    mine += first_lane(lanes) * TICKET + (lanes & (lanes - 1) ? MARK_MANY : 0);
    for (size_t cell = (size_t)start >> marking->shift;
         cell <= (size_t)(start + size - 1) >> marking->shift; cell++)
        mark_cell(marking, cell, mine);
}

/* For an access that marks_in_halves. The starts are the offsets of lanes 0 and HALF. */
ALWAYS_INLINE void mark_halves(const Marking *marking, int64_t lower, int64_t upper, LaneMask lanes,
                               uint32_t step, uint32_t size)
{
    mark_half(marking, lower, lanes & (LaneMask)low_bits(HALF), marking->mine, step, size);
    mark_half(marking, upper, lanes >> HALF, marking->mine + HALF * TICKET, step, size);
}

#endif
