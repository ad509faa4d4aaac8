/* Who last wrote, and who has read, each part of an object. A cell holds a stamp: the number of an
 * event, which is one warp's access, and a lane. Events are numbered in order and never reused, so
 * a barrier or a new launch forgets the past by raising a floor, and clears nothing. */
#ifndef WARPSCHOOL_OBSERVERS_SHADOW_H
#define WARPSCHOOL_OBSERVERS_SHADOW_H

#include "observers/ordering.h"

typedef uint32_t Stamp;
enum { STAMP_ATOMIC = LANES, STAMP_EVENT_SHIFT = 6 };

typedef struct {
    Moment when;
    uint32_t site : 29, kind : 2, is_one_address : 1;
    LaneMask lanes;
} Event;

/* Atomic writes are kept apart, since many threads may make them at once, as they may read. */
typedef enum { WRITER, FIRST_UPDATER, OTHER_UPDATER, FIRST_READER, OTHER_READER, ROLES } Role;

/* A row is HALF cells. While only half-warps have touched it, each lane its own cell, the stamp of
 * its first cell stands for them all, and the cells take no memory. Any other access splits it. */
typedef struct {
    Stamp *cells[ROLES]; /* made when first needed; LANES spare cells lie at each end */
    Stamp *rows[ROLES];  /* likewise */
    bool *is_split;      /* per row; NULL if every row is */
    size_t whole_rows;
    bool is_shared;
    size_t size;            /* of the object */
    uint32_t shift;         /* a cell is as large as the smallest access so far */
    size_t lowest, highest; /* the bytes that have been touched */
} Shadow;

typedef struct {
    Event *events; /* from the floor up */
    uint32_t count, capacity;
    Stamp floor, launch_floor;
    Stamp run, block_run; /* all events from here on are by one warp, and by one block */
    GPtrArray *shadows;   /* by object id */
} History;

void history_init(History *history);
void history_clear(History *history);
void history_forget(History *history);
void history_drop_shadows(History *history);
void history_drop_shadow(History *history, uint32_t id);
void history_begin_launch(History *history); /* for global objects */
void history_make_room(History *history);
Shadow *history_add_shadow(History *history, const SimObject *object, uint32_t size);

/* A shadow that is kept by cells alone, and is ready for the access. */
Shadow *history_cells_for(History *history, const SimAccess *access);

void shadow_refine(Shadow *shadow, uint32_t size);
Stamp *shadow_add_role(Shadow *shadow, Role role);
Stamp *shadow_rows(Shadow *shadow, Role role);
void shadow_split_row(Shadow *shadow, size_t row);

static inline Stamp history_add(History *history, Event event)
{
    if (history->count == history->capacity)
        history_make_room(history);
    Stamp stamp = history->floor + (history->count << STAMP_EVENT_SHIFT);
    const Event *last = history->events + history->count - (history->count > 0);
    if (!history->count || last->when.block != event.when.block)
        history->run = history->block_run = stamp;
    else if (last->when.warp != event.when.warp)
        history->run = stamp;
    history->events[history->count++] = event;
    return stamp;
}

static inline const Event *history_event(const History *history, Stamp stamp)
{
    return &history->events[(stamp - history->floor) >> STAMP_EVENT_SHIFT];
}

/* A new one has cells of the given size. */
static inline Shadow *history_shadow(History *history, const SimObject *object, uint32_t size)
{
    Shadow *shadow =
        object->id < history->shadows->len ? history->shadows->pdata[object->id] : NULL;
    return shadow ? shadow : history_add_shadow(history, object, size);
}

ALWAYS_INLINE void shadow_widen(Shadow *shadow, const SimAccess *access)
{
    uint32_t lowest = access->offsets[__builtin_ctz(access->lanes)];
    uint32_t highest = access->offsets[LANES - 1 - __builtin_clz(access->lanes)];
    for (uint32_t lane = 0; !access->is_dense && lane < LANES; lane++) {
        uint32_t on = -(access->lanes >> lane & 1);
        lowest = MIN(lowest, access->offsets[lane] | ~on);
        highest = MAX(highest, access->offsets[lane] & on);
    }
    shadow->lowest = MIN(shadow->lowest, lowest);
    shadow->highest = MAX(shadow->highest, (size_t)highest + access->size);
}

/* The largest cell that is fine enough for it. */
static inline uint32_t access_cell_size(const SimAccess *access)
{
    const SimSite *site = access->site;
    return site->unused_bytes ? ptx_type_bits(site->instruction->types[0]) / 8 : access->size;
}

static inline Stamp *shadow_cells(Shadow *shadow, Role role)
{
    return shadow->cells[role] ? shadow->cells[role] : shadow_add_role(shadow, role);
}

#endif
