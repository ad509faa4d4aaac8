#include "sim/exec/pending.h"

#include "sim/exec/wgmma.h"

#include <string.h>

/* A wait that leaves more groups than this pending waits for the older ones all the same. */
enum { REMEMBERED_GROUPS = 32 };

typedef struct {
    uint32_t issued, done;
    uint32_t groups[LANES];                  /* how many each lane has committed */
    uint32_t ends[REMEMBERED_GROUPS][LANES]; /* of the latest of them, in a ring */
} Queue;

typedef struct {
    LaneMask lanes;
    uint32_t number;
    uint64_t barrier; /* the mbarrier that it is tied to, or 0 */
} CopyInFlight;

struct Queues {
    Queue of[SIM_QUEUE_MBARRIER];
    SumsInFlight sums[SUM_SETS];
    bool has_fenced_products;
    GArray *copies; /* of CopyInFlight; NULL if no observer asks */
};

static Queue *queue_of(Warp *warp, SimQueue queue)
{
    if (!warp->queues)
        warp->queues = g_new0(Queues, 1);
    return &warp->queues->of[queue == SIM_QUEUE_BULK_WRITES ? SIM_QUEUE_BULK_READS : queue];
}

void pending_reset(Warp *warp)
{
    for (Queue *queue = warp->queues->of; queue < warp->queues->of + SIM_QUEUE_MBARRIER; queue++)
        memset(queue, 0, offsetof(Queue, ends));
    memset(warp->queues->sums, 0, sizeof warp->queues->sums);
    warp->queues->has_fenced_products = false;
    g_clear_pointer(&warp->queues->copies, g_array_unref);
}

void pending_free(Warp *warp)
{
    if (warp->queues)
        pending_reset(warp);
    g_free(warp->queues);
}

SimPending pending_end(Warp *warp, SimQueue queue, uint32_t lane)
{
    uint32_t index = warp->base.index;
    bool is_bulk = queue == SIM_QUEUE_BULK_READS || queue == SIM_QUEUE_BULK_WRITES;
    return (SimPending){.queue = queue,
                        .warp = queue == SIM_QUEUE_PRODUCTS ? index - index % WARPGROUP : index,
                        .lane = is_bulk ? lane : 0,
                        .number = queue_of(warp, queue)->issued};
}

SimPending pending_issue(Warp *warp, SimQueue queue, uint32_t lane)
{
    SimPending pending = pending_end(warp, queue, lane);
    queue_of(warp, queue)->issued++;
    return pending;
}

void pending_commit(Warp *warp, SimQueue queue, LaneMask lanes)
{
    Queue *own = queue_of(warp, queue);
    FOR_LANES_IN (lane, lanes)
        own->ends[own->groups[lane]++ % REMEMBERED_GROUPS][lane] = own->issued;
}

bool pending_is_done(Warp *warp, SimQueue queue, uint32_t number)
{
    return number < queue_of(warp, queue)->done;
}

SumsInFlight *pending_sums(Warp *warp)
{
    queue_of(warp, SIM_QUEUE_PRODUCTS);
    return warp->queues->sums;
}

void pending_fence_products(Warp *warp)
{
    queue_of(warp, SIM_QUEUE_PRODUCTS);
    warp->queues->has_fenced_products = true;
}

bool pending_has_fenced_products(const Warp *warp)
{
    return warp->queues && warp->queues->has_fenced_products;
}

/* Those of the lanes that are before the number, or tied to the barrier. */
static void land(Warp *warp, LaneMask lanes, uint32_t end, uint64_t barrier)
{
    GArray *copies = warp->queues ? warp->queues->copies : NULL;
    if (!copies)
        return;
    guint kept = 0;
    for (guint i = 0; i < copies->len; i++) {
        CopyInFlight copy = g_array_index(copies, CopyInFlight, i);
        bool is_due = barrier ? copy.barrier == barrier : copy.number < end;
        if (is_due && copy.lanes & lanes) {
            NOTIFY(&warp->worker->observers, landed, &warp->base, copy.lanes & lanes);
            copy.lanes &= ~lanes;
        }
        if (copy.lanes)
            g_array_index(copies, CopyInFlight, kept++) = copy;
    }
    g_array_set_size(copies, kept);
}

static uint32_t end_of_group(const Queue *queue, uint32_t lane, uint32_t groups_left)
{
    uint32_t count = queue->groups[lane];
    return count > groups_left ? queue->ends[(count - 1 - groups_left) % REMEMBERED_GROUPS][lane]
                               : 0;
}

void pending_wait(Warp *warp, const Op *op, SimQueue queue, LaneMask lanes, uint64_t groups_left)
{
    Queue *own = queue_of(warp, queue);
    uint32_t left = (uint32_t)MIN(groups_left, REMEMBERED_GROUPS - 1);
    while (lanes) {
        SimPending end = pending_end(warp, queue, first_lane(lanes));
        end.number = end_of_group(own, first_lane(lanes), left);
        LaneMask same = queue == SIM_QUEUE_PRODUCTS ? lanes : lanes & -lanes;
        FOR_LANES_IN (lane, queue == SIM_QUEUE_COPIES ? lanes : 0)
            same |= (LaneMask)(end_of_group(own, lane, left) == end.number) << lane;
        lanes &= ~same;
        if (!end.number)
            continue;
        own->done = MAX(own->done, end.number);
        warp_announce(warp, op, (SimSync){.kind = SIM_SYNC_DRAIN, .lanes = same, .pending = &end});
        if (queue == SIM_QUEUE_COPIES)
            land(warp, same, end.number, 0);
    }
}

void pending_note_copy(Warp *warp, LaneMask lanes, uint32_t number)
{
    const Observers *observers = &warp->worker->observers;
    for (uint32_t i = 0; !warp->queues->copies && i < observers->count; i++)
        if (observers->items[i]->landed)
            warp->queues->copies = g_array_new(FALSE, FALSE, sizeof(CopyInFlight));
    if (warp->queues->copies)
        g_array_append_val(warp->queues->copies, ((CopyInFlight){lanes, number, 0}));
}

void pending_tie_copies(Warp *warp, LaneMask lanes, uint64_t barrier)
{
    GArray *copies = warp->queues ? warp->queues->copies : NULL;
    for (guint i = copies ? copies->len : 0; i-- > 0;) {
        CopyInFlight *copy = &g_array_index(copies, CopyInFlight, i);
        if (copy->barrier)
            break;
        if (copy->lanes & lanes)
            copy->barrier = barrier;
    }
}

void pending_land_copies(Warp *warp, uint64_t barrier)
{
    land(warp, ALL_LANES, 0, barrier);
}
