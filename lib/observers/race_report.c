#include "observers/race_report.h"

#include "sim/position.h"

const char *race_verb(SimAccessKind kind)
{
    return kind == SIM_LOAD ? "reads" : kind == SIM_STORE ? "writes" : "atomically updates";
}

static bool either_has(const Conflict *conflict, SiteFlags flags)
{
    return (conflict->before.site->flags | conflict->now.site->flags) & flags;
}

/* ---- Advice ---- */

static const char parity_fix[] =
    "A wait on the mbarrier passed at once, because it named a phase that had already ended. The "
    "first phase has parity 0, and the parity to wait for flips each time the barrier is used.";

static bool has_waited_idly(const Conflict *conflict, const Party *party)
{
    const BlockOrder *block = conflict->check->block;
    return party->block == block->number && block->has_mbarriers &&
           block->warps[party->thread / LANES].idle_wait;
}

static const char *fix_for_pending(const Conflict *conflict, const Party *pending,
                                   const Party *other)
{
    if (pending->queue == SIM_QUEUE_PRODUCTS && other->kind != SIM_LOAD)
        return pending == &conflict->before
                   ? "wgmma reads its tiles until wgmma.wait_group has covered its group. Only "
                     "then release the stage, and let the writer wait for that."
                   : "Let every writer pass a barrier with the warpgroup before it issues wgmma.";
    if (pending->kind == SIM_LOAD)
        return pending == &conflict->before
                   ? "A bulk copy reads its source until cp.async.bulk.wait_group.read has covered "
                     "its group. Let the thread that issued it wait, then pass a barrier."
                   : "Let every writer call fence.proxy.async and pass a barrier before one "
                     "thread issues the copy.";
    if (pending->queue == SIM_QUEUE_BULK_WRITES)
        return "A bulk copy's writes are done only after cp.async.bulk.wait_group without .read. "
               "Check too that no two copies have the same destination.";
    if (has_waited_idly(conflict, other))
        return parity_fix;
    if (pending->queue == SIM_QUEUE_MBARRIER)
        return "Wait for the copy's mbarrier before using the tile, with this phase's parity. The "
               "phase must expect the bytes of every copy that reports to it.";
    if (conflict->check->block->has_mbarriers)
        return "Wait on the barrier or pipeline that the copy is tied to (arrive_and_wait, "
               "consumer_wait) before using what it fills.";
    return "Commit the copies, wait for their group (cp.async.wait_group, __pipeline_wait_prior), "
           "and then __syncthreads() if other threads read them.";
}

static const char *fix_for_refill(const Conflict *conflict)
{
    if (has_waited_idly(conflict, &conflict->now))
        return parity_fix;
    return conflict->check->block->has_mbarriers
               ? "Let each reader arrive at the stage's \"empty\" barrier once it has finished "
                 "(after wgmma.wait_group, if wgmma reads it), count them all in mbarrier.init, "
                 "and wait for that phase before the next copy."
               : "Put __syncthreads() between the last read of a stage and the copy that refills "
                 "it.";
}

static const char *fix_between_blocks(const Conflict *conflict)
{
    const Check *check = conflict->check;
    if (check->access->object->space == PTX_SHARED)
        return "__syncthreads() waits for one block only. Put cluster.sync() between the two "
               "accesses.";
    if (check->ordering->has_narrow_fence)
        return "__threadfence_block() and block-scope fences order nothing for other blocks. Use "
               "__threadfence() before writing the flag, and after reading it.";
    if (check->ordering->has_flags)
        return "Nothing that this thread has waited for covers the other access. Both must hold "
               "the same lock, or one must come before a __threadfence() and a flag that the "
               "other waits for.";
    return "Blocks cannot wait for one another. Use an atomic such as atomicAdd, write to a "
           "second array, or split the work into two kernels. A lock or flag needs "
           "__threadfence().";
}

static const char *fix_between_threads(const Conflict *conflict)
{
    const Party *a = &conflict->before;
    const Party *b = &conflict->now;
    bool one_line = source_line_equal(a->site->line, b->site->line);
    bool one_warp = a->block == b->block && a->thread / LANES == b->thread / LANES;
    bool is_global = conflict->check->access->object->space == PTX_GLOBAL;
    if (conflict->is_unacquired)
        return "Reading a flag or taking a lock orders nothing by itself. Put __threadfence() "
               "after it, or load it with memory_order_acquire.";
    if (a->site->flags & b->site->flags & SITE_ATOMIC)
        return "An atomic with a narrow scope, such as atomicAdd_block, is atomic only among the "
               "threads of that scope. Use the plain one, such as atomicAdd.";
    if (is_global && a->site->order & b->site->order & ORDER_STRIDES)
        return "As this loop advances, it reaches elements that are other threads'. A grid-stride "
               "loop must step by the whole grid: i += blockDim.x * gridDim.x.";
    if (a->kind == SIM_STORE && b->kind == SIM_STORE && one_line)
        return "Each element needs one writer: check that the index differs from thread to thread, "
               "and from block to block. To combine values, use an atomic such as atomicAdd.";
    if (a->block != b->block)
        return fix_between_blocks(conflict);
    if (has_waited_idly(conflict, a) || has_waited_idly(conflict, b))
        return parity_fix;
    if (conflict->check->block->has_mbarriers)
        return "One thread must arrive at the mbarrier after its access, and the other wait for "
               "that phase before its own. The barrier's count must include every such thread.";
    if ((a->kind == SIM_UPDATE || b->kind == SIM_UPDATE) && !is_global &&
        conflict->check->access->warp->block->cluster_size > 1)
        return "Atomics are safe only beside other atomics. Put cluster.sync() after clearing it, "
               "and again before reading it; __syncthreads() will do if no other block uses it.";
    if (a->kind == SIM_UPDATE || b->kind == SIM_UPDATE)
        return "Atomics are safe only beside other atomics, whether or not the variable is "
               "volatile. Put __syncthreads() after clearing it, and again before reading it.";
    if (one_warp && either_has(conflict, SITE_VOLATILE))
        return "A warp's lanes need not run in step, even with volatile. Read into a variable, "
               "call __syncwarp(), write, and call it again; or pass the values with shuffles.";
    if (one_line || is_global)
        return "If threads update one value, use an atomic such as atomicAdd. Otherwise read into "
               "a variable, call __syncthreads() (__syncwarp() where only one warp runs), and "
               "only then write.";
    if (one_warp)
        return "Put __syncthreads() between the two accesses, or __syncwarp() if only one warp "
               "makes them; shuffles and votes order nothing. A loop needs one after its writes, "
               "and another before the next pass overwrites them.";
    return "Put __syncthreads() between the two accesses. A loop needs one after its writes, and "
           "another before the next pass overwrites them.";
}

/* ---- Findings ---- */

static const char *operation_name(const Party *party)
{
    return party->queue == SIM_QUEUE_COPIES     ? "cp.async"
           : party->queue == SIM_QUEUE_PRODUCTS ? "wgmma"
                                                : "bulk copy";
}

/* Takes the finding, which stands at the first party's line, and the note on the second. */
static Finding *with_parties(const Conflict *conflict, const Party *first, const Party *second,
                             Finding *finding, const char *second_does)
{
    const SimAccess *access = conflict->check->access;
    const SimLaunch *launch = access->warp->block->launch;
    g_autofree char *first_thread = sim_describe_thread(launch, first->block, first->thread);
    g_autofree char *second_thread = sim_describe_thread(launch, second->block, second->thread);
    g_autofree char *kernel = sim_describe_kernel(launch);
    finding->threads = g_strdup_printf("%s, in %s", first_thread, kernel);
    finding->kernel = g_intern_string(sim_kernel_function(launch->kernel)->name);
    finding->other = second->site->line;
    finding->note = g_strdup_printf("%s %s", second_thread, second_does);
    for (int i = 0; i < 2; i++) {
        const Party *party = i ? second : first;
        finding->sides[i].block = party->block;
        finding->sides[i].thread = party->thread;
        finding->sides[i].writes = party->kind != SIM_LOAD;
    }
    finding->subject = (uintptr_t)access->object * 31 + (uintptr_t)launch->kernel;
    return finding;
}

static Finding *report_pending(const Conflict *conflict)
{
    const Party *before = &conflict->before;
    const Party *now = &conflict->now;
    const char *name = conflict->check->access->object->name;
    bool copies_over_a_read = now->is_pending && now->kind != SIM_LOAD && before->kind == SIM_LOAD;
    if (copies_over_a_read && conflict->was_written)
        return with_parties(conflict, now, before,
                            finding_new(FINDING_RACE, now->site->line, fix_for_refill(conflict),
                                        "refills %s while it may still be in use", name),
                            "reads it here, and nothing waits for that");
    const Party *pending = before->is_pending && !copies_over_a_read ? before : now;
    const Party *other = pending == before ? now : before;
    const char *fix = fix_for_pending(conflict, pending, other);
    Finding *finding = other->kind == SIM_LOAD
                           ? finding_new(FINDING_RACE, other->site->line, fix,
                                         "reads %s before waiting for the %s that fills it", name,
                                         operation_name(pending))
                           : finding_new(FINDING_RACE, other->site->line, fix,
                                         "%s %s while a %s %s it", race_verb(other->kind), name,
                                         operation_name(pending), race_verb(pending->kind));
    with_parties(conflict, other, pending, finding, "starts it here, and it may be in flight");
    /* A missing wait usually leaves several tiles unready. */
    finding->subject = (uintptr_t)fix;
    return finding;
}

Finding *race_report(const Conflict *conflict)
{
    const SimAccess *access = conflict->check->access;
    const Party *before = &conflict->before;
    const Party *now = &conflict->now;
    if (before->is_pending || now->is_pending) {
        /* A copy that comes too soon can end a phase before the last has been waited for. */
        Finding *finding = report_pending(conflict);
        finding->effects = conflict->check->block->has_mbarriers ? 1U << FINDING_HANG : 0;
        return finding;
    }
    /* The read is where the wrong value appears. */
    bool now_first =
        before->kind != SIM_LOAD && (now->kind != SIM_UPDATE || before->kind == SIM_UPDATE);
    const Party *first = now_first ? now : before;
    const Party *second = now_first ? before : now;
    g_autofree char *note =
        g_strdup_printf("%s it here, in no fixed order", race_verb(second->kind));
    g_autofree char *position = site_describe_position(access->warp->block->launch->kernel,
                                                       access->site, access->size, conflict->byte);
    return with_parties(conflict, first, second,
                        finding_new(FINDING_RACE, first->site->line, fix_between_threads(conflict),
                                    "%s %s of %s while another thread %s it",
                                    race_verb(first->kind), position, access->object->name,
                                    race_verb(second->kind)),
                        note);
}

Finding *race_report_noncoherent(const Conflict *conflict)
{
    bool reads_first = conflict->before.kind == SIM_LOAD;
    const Party *read = reads_first ? &conflict->before : &conflict->now;
    const Party *write = reads_first ? &conflict->now : &conflict->before;
    /* The compiler may have kept the value in place of a second read, after the write. */
    const SimSite *use = read->site->last_use;
    bool is_kept = reads_first && use && use->index > write->site->index;
    Finding *finding = finding_new(
        FINDING_ALIASING, (is_kept ? use : read->site)->line,
        "__ldg and const __restrict__ promise that the kernel never writes the array, so a read "
        "may miss a write. Drop them here, or pass separate arrays.",
        "reads %s as read-only, but this kernel also writes it",
        conflict->check->access->object->name);
    finding->is_warning = reads_first;
    return with_parties(conflict, read, write, finding, "writes it here");
}

Finding *race_report_unfenced(const Conflict *conflict)
{
    return with_parties(
        conflict, &conflict->now, &conflict->before,
        finding_new(FINDING_RACE, conflict->now.site->line,
                    "Bulk copies and wgmma read shared memory by another path than stores take. "
                    "Let each writer call fence.proxy.async before the barrier.",
                    "this %s reads %s with no proxy fence since it was written",
                    operation_name(&conflict->now), conflict->check->access->object->name),
        "writes it here");
}
