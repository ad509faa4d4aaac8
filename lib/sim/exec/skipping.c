/* Tells a thread that returns early, which nobody need wait for, from one that goes round a
 * barrier or an exchange and carries on with the code after it. */
#include "sim/exec/warp.h"

static void visit(const Program *program, GPtrArray *pending, bool *seen, const Op *op)
{
    if (op && !seen[op - program->ops]) {
        seen[op - program->ops] = true;
        g_ptr_array_add(pending, (void *)op);
    }
}

bool op_reaches(const Program *program, const Op *from, const Op *to)
{
    g_autofree bool *seen = g_new0(bool, program->op_count);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    visit(program, pending, seen, from);
    while (pending->len) {
        const Op *op = g_ptr_array_steal_index(pending, pending->len - 1);
        visit(program, pending, seen, op->target);
        if (!op_has(op, NEVER_FALLS_THROUGH))
            visit(program, pending, seen, op + 1);
    }
    return seen[to - program->ops];
}

static bool follows_shared_load(const Program *program, const Op *store)
{
    for (const Op *op = store;
         op >= program->ops &&
         (op_has(op, COMPUTES | READS_MEMORY | WRITES_MEMORY) || op->kind == OP_EXCHANGE);
         op--)
        if (op->kind == OP_LOAD && op->space == PTX_SHARED)
            return true;
    return false;
}

/* Looks at the lines that the kernel has in one file, and all that lie between them. */
static bool may_have_return(const Worker *worker, const char *file)
{
    const SimOptions *options = &worker->sim->options;
    const GPtrArray *sites = worker->program->sites;
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    for (guint i = 0; i < sites->len; i++) {
        SourceLine line = ((const SimSite *)sites->pdata[i])->line;
        if (g_strcmp0(line.file, file) == 0) {
            first = MIN(first, line.line);
            last = MAX(last, line.line);
        }
    }
    for (uint32_t line = first; line <= last; line++) {
        g_autofree char *text =
            options->read_line ? options->read_line((SourceLine){file, line}, options->data) : NULL;
        if (!text || g_regex_match_simple("\\breturn\\s*(;|$)", text, 0, 0))
            return true;
    }
    return false;
}

/* The optimiser may merge an early return's store with a later one, and leave no trace of it. But
 * there must be a return for that, and a thread that takes it has no use for shared memory. */
static bool may_be_merged(const Worker *worker, const Op *store)
{
    return !worker->program->kernel->ptx->is_debug &&
           !follows_shared_load(worker->program, store) &&
           (store->site->flags & SITE_LIBRARY || may_have_return(worker, store->site->line.file));
}

bool store_is_beyond(Worker *worker, const Op *store, const Op *sync)
{
    const Program *program = worker->program;
    void *pair =
        GSIZE_TO_POINTER((size_t)(store - program->ops) << 32 | (size_t)(sync - program->ops));
    return worker->sim->options.checks && g_hash_table_add(worker->examined_skips, pair) &&
           op_reaches(program, sync, store) && !op_reaches(program, store, sync) &&
           !may_be_merged(worker, store);
}
