/* What a thread knows of other threads' accesses, and in what way. Lanes that know the same are
 * kept together, so a warp that does not diverge has one view. */
#ifndef WARPSCHOOL_OBSERVERS_VIEW_H
#define WARPSCHOOL_OBSERVERS_VIEW_H

#include "observers/knowledge.h"
#include "sim/memory_model.h"

typedef enum {
    VIEW_KNOWN,   /* happens before the thread's next access */
    VIEW_PROXIED, /* and has been through a proxy fence */
    /* Read from a flag, but known only after a fence of that scope. One for each scope. */
    VIEW_SEEN,
    /* Known at the last fence of that scope, and so published by any flag write. Likewise. */
    VIEW_RELEASED = VIEW_SEEN + SIM_SCOPES,
    VIEW_PARTS = VIEW_RELEASED + SIM_SCOPES,
} ViewPart;

typedef struct {
    Knowledge *of[VIEW_PARTS];
} View;

void view_clear(View *view);
void view_add(View *view, const View *more);

typedef struct {
    LaneMask lanes;
    View view;
} LaneView;

typedef struct {
    uint32_t count;
    LaneView *groups; /* disjoint; room for LANES, made when first needed */
} WarpViews;

void warp_views_clear(WarpViews *views); /* keeps the room */
void warp_views_learn(WarpViews *views, LaneMask lanes, const View *more);

/* Adds what any of the lanes knows. */
void warp_views_pool(const WarpViews *views, LaneMask lanes, View *pool);

static inline const View *warp_views_of(const WarpViews *views, uint32_t lane)
{
    static const View nothing;
    for (uint32_t i = 0; i < views->count; i++)
        if (views->groups[i].lanes >> lane & 1)
            return &views->groups[i].view;
    return &nothing;
}

#endif
