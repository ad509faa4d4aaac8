/* Threads that have exited are not waited for, at a barrier or in an exchange. That is right for
 * one that returned early. This finds those that went round instead, and carried on. */
#include "sim/checks/checks.h"

enum { MOST_LEAVERS = 8 };

/* The last places that show how far a thread has come. */
typedef struct {
    const SimSite *effect;
    const SimSite *branch, *after_branch; /* of its last SIM_PAST_BARRIER */
} Trail;

typedef struct {
    Trail trails[LANES];
    const SimSite *round_exchange[LANES];
    uint32_t phase;                /* that the next three are about */
    LaneMask strays, first_strays; /* that went round a barrier, and that did so at first_detour */
    const SimSite *first_detour;
} WarpFlow;

typedef struct {
    Trail trail;
    const SimSite *detour;
    uint32_t thread;
} Leaver;

typedef struct {
    Leaver leavers[MOST_LEAVERS]; /* one of each kind that has exited since the last barrier */
    uint32_t leaver_count;
    WarpFlow warps[];
} BlockFlow;

Finding *barrier_not_reached(const SimBlock *block, const SimSite *barrier, uint32_t waiter,
                             const SimSite *elsewhere, uint32_t stray, const char *how)
{
    Finding *finding = finding_new(FINDING_BARRIER, barrier->line,
                                   "Every thread of the block must reach the same __syncthreads(). "
                                   "Move it out of the branch or loop, and put only the work under "
                                   "the condition.",
                                   "only some threads of the block reach this barrier");
    g_autofree char *name = sim_describe_thread(block->launch, block->number, stray);
    finding->threads = sim_describe_thread(block->launch, block->number, waiter);
    finding->other = elsewhere->line;
    finding->note = g_strdup_printf("%s %s", name, how);
    finding->subject = (uintptr_t)block->launch->kernel;
    return finding;
}

Finding *wrong_mask(const SimWarp *warp, const SimSite *site, LaneMask mask, LaneMask present,
                    LaneMask missing)
{
    LaneMask uninvited = present & ~mask;
    return sim_blame(
        warp, uninvited ? uninvited : present,
        finding_new(FINDING_WARP_MASK, site->line,
                    "The mask must name exactly the lanes that make this call. Let the whole warp "
                    "call it with 0xffffffff, or work the mask out with __ballot_sync before the "
                    "branch.",
                    uninvited ? "the mask 0x%08x leaves out lanes that make this call (0x%08x)"
                              : "the mask 0x%08x names lanes that never make this call with it "
                                "(0x%08x)",
                    mask, uninvited ? uninvited : missing));
}

static LaneMask strays_of(const WarpFlow *warp, const SimFlow *flow)
{
    return warp->phase == flow->warp->block->phase ? warp->strays : 0;
}

static void note_detour(WarpFlow *warp, const SimFlow *flow)
{
    LaneMask earlier = strays_of(warp, flow);
    if (!earlier) {
        warp->first_detour = flow->site;
        warp->first_strays = flow->lanes;
    }
    warp->strays = earlier | flow->lanes;
    warp->phase = flow->warp->block->phase;
}

static bool is_listed(const BlockFlow *block, const Leaver *leaver)
{
    for (const Leaver *known = block->leavers; known < block->leavers + block->leaver_count;
         known++)
        if (known->detour == leaver->detour && known->trail.effect == leaver->trail.effect &&
            known->trail.branch == leaver->trail.branch)
            return true;
    return false;
}

static void note_leavers(BlockFlow *block, const WarpFlow *warp, const SimFlow *flow)
{
    LaneMask strays = strays_of(warp, flow) & warp->first_strays;
    FOR_LANES_IN (lane, flow->lanes) {
        Leaver leaver = {warp->trails[lane], strays >> lane & 1 ? warp->first_detour : NULL,
                         flow->warp->index * LANES + lane};
        if (block->leaver_count < MOST_LEAVERS && !is_listed(block, &leaver))
            block->leavers[block->leaver_count++] = leaver;
    }
}

/* Whether a path leads from one site to another. A pair that has been asked about says no. */
static bool newly_reaches(SimObserver *self, const SimFlow *flow, const SimSite *from,
                          const SimSite *to)
{
    return from && to && checker_first_with(self, from, to) &&
           sim_site_reaches(flow->warp->block->launch->kernel, from, to);
}

static bool leads_back(const SimFlow *flow, const SimSite *from)
{
    return sim_site_reaches(flow->warp->block->launch->kernel, from, flow->site);
}

static bool is_beyond(SimObserver *self, const SimFlow *sync, const SimSite *site)
{
    return newly_reaches(self, sync, sync->site, site) && !leads_back(sync, site);
}

static void report_leaver(const SimFlow *barrier, const Leaver *leaver, const SimSite *where,
                          const char *how, bool is_warning)
{
    uint32_t waiter = barrier->warp->index * LANES + (uint32_t)__builtin_ctz(barrier->lanes);
    Finding *finding = barrier_not_reached(barrier->warp->block, barrier->site, waiter, where,
                                           leaver->thread, how);
    finding->is_warning = is_warning;
    sim_report(barrier->warp, finding);
}

static void check_barrier(SimObserver *self, BlockFlow *block, const SimFlow *barrier)
{
    /* A detour that the waiting threads took too was the whole block's. */
    bool came_straight = barrier->lanes & ~strays_of(&block->warps[barrier->warp->index], barrier);
    for (const Leaver *leaver = block->leavers; leaver < block->leavers + block->leaver_count;
         leaver++) {
        const Trail *trail = &leaver->trail;
        if (came_straight && newly_reaches(self, barrier, leaver->detour, barrier->site))
            report_leaver(barrier, leaver, leaver->detour, "goes round it here", false);
        else if (is_beyond(self, barrier, trail->effect))
            report_leaver(barrier, leaver, trail->effect, "goes round it and carries on here",
                          false);
        /* It did nothing more, so a GPU treats it as having returned. */
        else if (newly_reaches(self, barrier, trail->branch, barrier->site) &&
                 !leads_back(barrier, trail->after_branch))
            report_leaver(barrier, leaver, trail->branch,
                          "goes round it here, which works only while it has nothing more to do",
                          true);
    }
    block->leaver_count = 0;
}

static void check_exchange(SimObserver *self, const WarpFlow *warp, const SimFlow *exchange)
{
    FOR_LANES_IN (lane, exchange->lanes) {
        if (is_beyond(self, exchange, warp->trails[lane].effect) ||
            newly_reaches(self, exchange, warp->round_exchange[lane], exchange->site)) {
            sim_report(exchange->warp, wrong_mask(exchange->warp, exchange->site, exchange->mask,
                                                  exchange->present, exchange->lanes));
            return;
        }
    }
}

static void on_flow(SimObserver *self, const SimFlow *flow)
{
    BlockFlow *block = checker_block(self, flow->warp);
    WarpFlow *warp = &block->warps[flow->warp->index];
    switch (flow->kind) {
    case SIM_ROUND_BARRIER:
        note_detour(warp, flow);
        break;
    case SIM_ROUND_EXCHANGE:
        FOR_LANES_IN (lane, flow->lanes)
            warp->round_exchange[lane] = flow->site;
        break;
    case SIM_PAST_BARRIER:
        FOR_LANES_IN (lane, flow->lanes)
            warp->trails[lane] = (Trail){warp->trails[lane].effect, flow->site, flow->next};
        break;
    case SIM_TAKES_EFFECT:
        FOR_LANES_IN (lane, flow->lanes)
            warp->trails[lane].effect = flow->site;
        break;
    case SIM_EXITED:
        note_leavers(block, warp, flow);
        break;
    case SIM_BARRIER_OPENS:
        check_barrier(self, block, flow);
        break;
    case SIM_MISSED:
        check_exchange(self, warp, flow);
        break;
    default:
        break;
    }
}

static size_t block_bytes(const Program *program, const SimLaunch *launch)
{
    size_t warps = sim_warps_per_block(launch);
    return program->has_detours ? sizeof(BlockFlow) + warps * sizeof(WarpFlow) : 0;
}

const CheckerKind skipped_syncs = {{.flow = on_flow}, block_bytes};
