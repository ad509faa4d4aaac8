#include "observers/conflict.h"

#include <string.h>

typedef struct {
    const SimSite *site;
    SimAccessKind kind;
    bool is_atomic;
    uint32_t block, thread;
} Party;

static Party party_of(const Check *check, Stamp stamp)
{
    const Event *event = history_event(check->history, stamp);
    return (Party){sim_kernel_site(check->access->warp->block->launch->kernel, event->site),
                   (SimAccessKind)event->kind, stamp & STAMP_ATOMIC, event->when.block,
                   event->when.warp * (uint32_t)LANES + stamp % LANES};
}

static bool is_atomic_pair(const Party *a, const Party *b)
{
    return a->is_atomic && (b->is_atomic || b->site->flags & SITE_VOLATILE);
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

static const char *verb(SimAccessKind kind)
{
    return kind == SIM_LOAD ? "reads" : kind == SIM_STORE ? "writes" : "atomically updates";
}

static const char *fix_for(const Party *a, const Party *b, PtxSpace space)
{
    bool one_line = source_line_equal(a->site->line, b->site->line);
    if (a->kind == SIM_STORE && b->kind == SIM_STORE && one_line)
        return "Each element needs one writer: check that the index differs from thread to thread, "
               "and from block to block. To combine values, use an atomic such as atomicAdd.";
    if (a->block != b->block)
        return "Blocks cannot wait for one another. Use an atomic such as atomicAdd, write to a "
               "second array, or split the work into two kernels. A lock or flag needs "
               "__threadfence().";
    if (one_line || space == PTX_GLOBAL)
        return "If threads update one value, use an atomic such as atomicAdd. Otherwise read into "
               "a variable, call __syncthreads(), and only then write.";
    if (a->thread / LANES == b->thread / LANES && a->site->flags & SITE_VOLATILE)
        return "A warp's lanes need not run in step, even with volatile. Put __syncwarp() between "
               "the two accesses, or pass the value with a shuffle.";
    return "Put __syncthreads() between the two accesses. A loop needs one after its writes, and "
           "another before the next pass overwrites them.";
}

static Finding *describe(const Check *check, const Party *first, const Party *second, uint32_t byte)
{
    const SimAccess *access = check->access;
    const SimLaunch *launch = access->warp->block->launch;
    g_autofree char *first_thread = sim_describe_thread(launch, first->block, first->thread);
    g_autofree char *second_thread = sim_describe_thread(launch, second->block, second->thread);
    Finding *finding =
        finding_new(FINDING_RACE, first->site->line, fix_for(first, second, access->object->space),
                    "%s element %u of %s while another thread %s it", verb(first->kind),
                    byte / access->size, access->object->name, verb(second->kind));
    finding->threads = g_strdup_printf("%s, in kernel %s", first_thread,
                                       sim_kernel_function(launch->kernel)->source_name);
    finding->other = second->site->line;
    finding->note =
        g_strdup_printf("%s %s it here, in no fixed order", second_thread, verb(second->kind));
    for (int i = 0; i < 2; i++) {
        const Party *party = i ? second : first;
        finding->sides[i].block = party->block;
        finding->sides[i].thread = party->thread;
        finding->sides[i].writes = party->kind != SIM_LOAD;
    }
    finding->subject = (uintptr_t)access->object * 31 + (uintptr_t)launch->kernel;
    return finding;
}

void conflict_examine(const Check *check, uint32_t lane, uint32_t byte, uint32_t size,
                      Stamp earlier, Stamp last_write)
{
    const SimAccess *access = check->access;
    Moment then = history_event(check->history, earlier)->when;
    uint32_t warp = access->warp->index;
    if (ordered_by_barriers(check->block, then, earlier % LANES, warp, lane))
        return;
    Party before = party_of(check, earlier);
    Party now = party_of(check, check->stamp + lane);
    void *pair = GSIZE_TO_POINTER((size_t)before.site->index << 32 | now.site->index);
    if (g_hash_table_contains(check->reported, pair) || is_atomic_pair(&before, &now) ||
        is_atomic_pair(&now, &before) || is_check_then_set(access->object, &before, &now) ||
        is_check_then_set(access->object, &now, &before) || site_is_toolkits(before.site) ||
        site_is_toolkits(now.site) || is_one_value(check, lane, byte, size, earlier, last_write) ||
        (before.kind == SIM_UPDATE && ordering_has_read_flag(check->block, access, lane, byte)) ||
        ordered_by_flags(check->ordering, check->block, then, earlier % LANES, warp, lane))
        return;

    /* The read is where the wrong value appears. */
    bool now_first =
        before.kind != SIM_LOAD && (now.kind != SIM_UPDATE || before.kind == SIM_UPDATE);
    Finding *finding =
        describe(check, now_first ? &now : &before, now_first ? &before : &now, byte);
    if (now.site->flags & SITE_SPECULATIVE) {
        sim_defer(access, 1U << lane, finding);
    } else {
        g_hash_table_add(check->reported, pair);
        sim_report(access->warp, finding);
    }
}
