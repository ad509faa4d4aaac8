#include "observers/visits.h"

static void report(const Visit *visit, const SimBlock *owner)
{
    const SimBlock *block = visit->warp->block;
    const SimLaunch *launch = block->launch;
    Finding *finding =
        block == owner
            ? finding_new(FINDING_USE_AFTER_FREE, visit->site->line,
                          "Shared memory goes with its block. Before the block ends, commit the "
                          "copy and run cp.async.bulk.wait_group.read 0 in the thread that issued "
                          "it; for a copy to another block, cluster.sync() after its wait.",
                          "the block may have left before this copy has read its shared memory")
            : finding_new(FINDING_USE_AFTER_FREE, visit->site->line,
                          "Shared memory goes with its block. Put cluster.sync() after the last "
                          "use of another block's, before any block ends.",
                          "uses the shared memory of the block of rank %u, which may have left",
                          owner->rank);
    g_autofree char *thread =
        sim_describe_thread(launch, block->number, visit->warp->index * LANES + visit->lane);
    finding->threads = g_strdup_printf("%s, in kernel %s", thread,
                                       sim_kernel_function(launch->kernel)->source_name);
    finding->subject = (uintptr_t)launch->kernel;
    sim_report(visit->warp, finding);
}

void visits_add(Visits *visits, const SimBlock *owner, Visit visit)
{
    if (visits->has_left) {
        report(&visit, owner);
        return;
    }
    for (guint i = 0; i < visits->latest->len; i++) {
        Visit *earlier = &g_array_index(visits->latest, Visit, i);
        if (earlier->when.block == visit.when.block && earlier->when.warp == visit.when.warp &&
            !(earlier->lanes & ~visit.lanes)) {
            *earlier = visit;
            return;
        }
    }
    g_array_append_val(visits->latest, visit);
}

void visits_forget_threads(Visits *visits)
{
    for (guint i = visits->latest->len; i-- > 0;)
        if (g_array_index(visits->latest, Visit, i).when.block < FIRST_AGENT)
            g_array_remove_index_fast(visits->latest, i);
}

void visits_leave(Visits *visits, const SimBlock *owner, const BlockOrder *order)
{
    View pool = {0};
    block_order_pool(order, &pool);
    visits->has_left = true;
    for (guint i = 0; i < visits->latest->len; i++) {
        const Visit *visit = &g_array_index(visits->latest, Visit, i);
        if (visit->lanes & ~knowledge_covered_lanes(pool.of[VIEW_KNOWN], visit->when))
            report(visit, owner);
    }
    view_clear(&pool);
}
