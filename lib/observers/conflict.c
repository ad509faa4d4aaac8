#include "observers/conflict.h"

#include "observers/race_report.h"

#include <string.h>

static Party party_of(const Check *check, Stamp stamp)
{
    const Event *event = history_event(check->history, stamp);
    const Agent *agent = moment_agent(check->ordering, event->when);
    bool is_pending = agent && agent->kind != AGENT_NONCOHERENT;
    uint32_t lane = is_pending && agent->kind != SIM_QUEUE_COPIES ? agent->lane : stamp % LANES;
    return (Party){sim_kernel_site(check->access->warp->block->launch->kernel, event->site),
                   (SimAccessKind)event->kind,
                   agent ? agent->block : event->when.block,
                   event->when.warp * (uint32_t)LANES + lane,
                   is_pending,
                   is_pending ? (SimQueue)agent->kind : SIM_QUEUES};
}

/* ---- Pairs that need no order ---- */

static bool is_strong(const Party *party)
{
    return party->site->flags & (SITE_ATOMIC | SITE_VOLATILE);
}

static bool is_in_scope(const Check *check, const Party *party, const Party *other)
{
    const SimLaunch *launch = check->access->warp->block->launch;
    SimScope scope = sim_scope(party->site->order);
    return scope == SIM_SCOPE_DEVICE || party->block == other->block ||
           (scope == SIM_SCOPE_CLUSTER &&
            sim_cluster_number(launch, party->block) == sim_cluster_number(launch, other->block));
}

/* Volatile makes a flag, a lock's release or a peek at a bound legal. It does not make it right to
 * clear a sum, or to take it as the result, while others are still adding to it. */
static bool suits_volatile(const Check *check, const Party *party, const Party *other)
{
    SimOrderFlags own = party->site->order;
    SimOrderFlags others = other->site->order;
    if (party->site->flags & SITE_ATOMIC)
        return true;
    if (other->kind != SIM_UPDATE)
        return other->site->flags & SITE_ATOMIC || own & ORDER_FLAG;
    if (party->kind == SIM_STORE)
        return own & ORDER_FLAG && !(others & ORDER_COMBINES);
    bool is_shared = check->access->object->space == PTX_SHARED;
    return !(own & ORDER_RESULT && others & (is_shared ? ORDER_COMBINES : ORDER_ADDS));
}

static bool is_atomic_pair(const Check *check, const Party *a, const Party *b)
{
    return is_strong(a) && is_strong(b) && is_in_scope(check, a, b) && is_in_scope(check, b, a) &&
           suits_volatile(check, a, b) && suits_volatile(check, b, a);
}

/* CUB and Thrust share scratch memory and flags in ways of their own. What they do to the caller's
 * arrays is checked, except that a scan may work in place behind its flags. */
static bool is_toolkits_own(const Check *check, const Party *a, const Party *b)
{
    if (!site_is_toolkits(a->site) && !site_is_toolkits(b->site))
        return false;
    const SimAccess *access = check->access;
    return access->object->space == PTX_SHARED || is_strong(a) || is_strong(b) ||
           (a->site->order | b->site->order) & ORDER_NONCOHERENT ||
           (a->kind == SIM_LOAD && sim_kernel_may_wait(access->warp->block->launch->kernel));
}

static bool is_check_then_set(const SimObject *object, const Party *read, const Party *write)
{
    return read->kind == SIM_LOAD &&
           (object->allows_check_then_set ||
            (object->space == PTX_GLOBAL && read->site->flags & SITE_CHECKS &&
             write->site->flags & SITE_SETS));
}

/* Whether a store leaves the bytes as the last write did. */
static bool writes_same_value(const Check *check, uint32_t lane, uint32_t byte, uint32_t size,
                              Stamp last_write)
{
    const SimAccess *access = check->access;
    if (access->kind != SIM_STORE || last_write < check->history->floor ||
        history_event(check->history, last_write)->kind != SIM_STORE)
        return false;
    uint32_t within = byte - access->offsets[lane];
    /* The other lanes of this very store have not reached memory yet. */
    bool same_store = last_write >> STAMP_EVENT_SHIFT == check->stamp >> STAMP_EVENT_SHIFT;
    const uint8_t *there =
        same_store ? access->stored + (size_t)(last_write % LANES) * access->size + within
                   : access->memory + byte;
    return memcmp(there, access->stored + (size_t)lane * access->size + within, size) == 0;
}

/* Threads may all set one variable to one value, and then read what each has itself written. */
static bool is_one_value(const Check *check, uint32_t lane, uint32_t byte, uint32_t size,
                         Stamp earlier, Stamp last_write)
{
    const Event *event = history_event(check->history, earlier);
    const SimAccess *access = check->access;
    if (access->kind == SIM_LOAD)
        return event->is_one_address && event->lanes >> lane & 1 &&
               event->when.block == check->block->number && event->when.warp == access->warp->index;
    if (!writes_same_value(check, lane, byte, size, last_write))
        return false;
    const Event *write = history_event(check->history, last_write);
    return event->kind == SIM_STORE ||
           (write->site == access->site->index && last_write < earlier && write->is_one_address);
}

/* ---- Order through flags ---- */

/* Whoever has read a flag's value comes after the writes that made it: the last block may reset
 * its counter. */
static bool has_read_the_write(const View *view, const Party *before, Moment then, uint32_t lane)
{
    for (ViewPart part = VIEW_KNOWN; is_strong(before) && part < VIEW_RELEASED; part++)
        if (knowledge_has_signal(view->of[part], then, lane, before->site->order & ORDER_COUNTS))
            return true;
    return false;
}

static bool has_seen(const View *view, Moment then, uint32_t lane)
{
    for (ViewPart part = VIEW_SEEN; part < VIEW_RELEASED; part++)
        if (knowledge_covers(view->of[part], then, lane))
            return true;
    return false;
}

static bool was_read_before(const Check *check, uint32_t byte, Stamp write)
{
    const Shadow *shadow = check->history->shadows->pdata[check->access->object->id];
    const Stamp *readers = shadow->cells[FIRST_READER];
    Stamp reader = readers ? readers[byte >> shadow->shift] : 0;
    return reader >= check->history->floor && reader < write;
}

/* Without a fence after the flag, a plain load may run early or hit a stale line of the cache.
 * Other accesses cannot; nor can a load behind __syncthreads(), of what nobody has cached. */
static bool is_ordered_by_flag(Conflict *conflict, Moment then, Stamp earlier)
{
    const Check *check = conflict->check;
    const Party *now = &conflict->now;
    const View *all = &check->block->view;
    const View *own =
        warp_views_of(&check->block->warps[check->access->warp->index].views, now->thread % LANES);
    uint32_t lane = earlier % LANES;
    if (has_read_the_write(own, &conflict->before, then, lane) ||
        has_read_the_write(all, &conflict->before, then, lane))
        return true;
    bool is_behind_barrier = has_seen(all, then, lane);
    conflict->is_unacquired = is_behind_barrier || has_seen(own, then, lane);
    return conflict->is_unacquired &&
           (now->kind != SIM_LOAD || is_strong(now) || now->site->order & ORDER_UNCACHED ||
            (is_behind_barrier && !was_read_before(check, conflict->byte, earlier)));
}

/* wgmma starts only when all four warps have come to it, so each need only wait for its own
 * cp.async. CuTe's tutorial relies on that. */
static bool was_awaited_in_warpgroup(const Check *check, Moment then, uint32_t lane)
{
    enum { WARPS = 4 };
    const SimPending *pending = check->access->pending;
    const Agent *agent = moment_agent(check->ordering, then);
    return pending && pending->queue == SIM_QUEUE_PRODUCTS && agent &&
           agent->kind == SIM_QUEUE_COPIES && then.warp / WARPS == pending->warp / WARPS &&
           ordered_by_view(check->block, VIEW_KNOWN, then, lane, then.warp, lane);
}

void conflict_examine(const Check *check, uint32_t lane, uint32_t byte, uint32_t size,
                      Stamp earlier, Stamp last_write)
{
    const SimAccess *access = check->access;
    if (!check->reported)
        return;
    const Event *event = history_event(check->history, earlier);
    Moment then = event->when;
    const Agent *agent = moment_agent(check->ordering, then);
    bool is_noncoherent = access->site->order & ORDER_NONCOHERENT;
    if (agent && agent->kind == AGENT_NONCOHERENT) {
        then.block = agent->block;
        is_noncoherent = true;
    }
    uint32_t warp = access->warp->index;
    uint32_t own_lane = sim_access_lane(access, lane);
    bool is_ordered =
        ordered_by_barriers(check->block, then, earlier % LANES, warp, own_lane) ||
        ordered_by_view(check->block, VIEW_KNOWN, then, earlier % LANES, warp, own_lane) ||
        was_awaited_in_warpgroup(check, then, earlier % LANES);
    void *pair =
        GSIZE_TO_POINTER((size_t)event->site << 33 | (size_t)access->site->index << 1 | is_ordered);
    if ((is_ordered && !is_noncoherent) || g_hash_table_contains(check->reported, pair))
        return;

    Conflict conflict = {check, party_of(check, earlier), party_of(check, check->stamp + lane),
                         byte, .was_written = last_write >= check->block_floor};
    const Party *before = &conflict.before;
    const Party *now = &conflict.now;
    if (is_atomic_pair(check, before, now) || is_check_then_set(access->object, before, now) ||
        is_check_then_set(access->object, now, before) || is_toolkits_own(check, before, now) ||
        (!is_ordered && (is_one_value(check, lane, byte, size, earlier, last_write) ||
                         is_ordered_by_flag(&conflict, then, earlier))))
        return;

    Finding *finding = is_ordered ? race_report_noncoherent(&conflict) : race_report(&conflict);
    if (now->site->flags & SITE_SPECULATIVE) {
        sim_defer(access, 1U << lane, finding);
    } else {
        g_hash_table_add(check->reported, pair);
        sim_report(access->warp, finding);
    }
}
