#include "observers/view.h"

#include <glib.h>
#include <string.h>

void view_clear(View *view)
{
    for (int part = 0; part < VIEW_PARTS; part++)
        if (view->of[part])
            knowledge_clear(&view->of[part]);
}

void view_add(View *view, const View *more)
{
    for (int part = 0; part < VIEW_PARTS; part++)
        if (more->of[part])
            knowledge_add(&view->of[part], more->of[part]);
}

void warp_views_clear(WarpViews *views)
{
    while (views->count)
        view_clear(&views->groups[--views->count].view);
}

static View *add_group(WarpViews *views, LaneMask lanes)
{
    if (!views->groups)
        views->groups = g_new(LaneView, LANES);
    views->groups[views->count] = (LaneView){.lanes = lanes};
    return &views->groups[views->count++].view;
}

/* Among those that have just learnt something. */
static void merge_equal_groups(WarpViews *views, LaneMask lanes)
{
    LaneView *first = NULL;
    for (uint32_t i = 0; i < views->count; i++) {
        LaneView *group = &views->groups[i];
        if (!(group->lanes & lanes))
            continue;
        if (!first) {
            first = group;
        } else if (memcmp(&first->view, &group->view, sizeof(View)) == 0) {
            first->lanes |= group->lanes;
            view_clear(&group->view);
            views->groups[i--] = views->groups[--views->count];
        }
    }
}

void warp_views_learn(WarpViews *views, LaneMask lanes, const View *more)
{
    LaneMask rest = lanes;
    for (uint32_t i = 0, count = views->count; i < count; i++) {
        LaneView *group = &views->groups[i];
        LaneMask learning = group->lanes & lanes;
        if (!learning)
            continue;
        if (learning != group->lanes)
            view_add(add_group(views, group->lanes & ~lanes), &group->view);
        group->lanes = learning;
        view_add(&group->view, more);
        rest &= ~learning;
    }
    if (rest)
        view_add(add_group(views, rest), more);
    merge_equal_groups(views, lanes);
}

void warp_views_pool(const WarpViews *views, LaneMask lanes, View *pool)
{
    for (uint32_t i = 0; i < views->count; i++)
        if (views->groups[i].lanes & lanes)
            view_add(pool, &views->groups[i].view);
}
